-- Cards were masked by fewer rules. Each that held a secret is masked now, since a link can reach a card of any age,
-- and is read and graded again when a command next needs it.
UPDATE messages SET class = NULL
WHERE (chat_id, id) IN (SELECT chat_id, message_id FROM cards WHERE text != mask_secrets(text));

UPDATE cards SET text = mask_secrets(text), body = mask_secrets(body), reading_id = NULL
WHERE text != mask_secrets(text);

UPDATE sources SET job = mask_secrets(job);
