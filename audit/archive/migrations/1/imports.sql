-- An export lists a group's history from before its upgrade in the supergroup, with ids lowered by a billion, and does
-- not name the old group. Once a pull does, that history moves to where the pull will put it, so that none is doubled.
CREATE TRIGGER old_group_found AFTER UPDATE OF migrated_to ON chats WHEN new.migrated_to IS NOT NULL BEGIN
    UPDATE messages
    SET chat_id = new.id, id = id + 1000000000, reply_to = reply_to + 1000000000, topic_id = 0, class = NULL
    WHERE chat_id = new.migrated_to AND id < 0
        AND id + 1000000000 NOT IN (SELECT id FROM messages WHERE chat_id = new.id);
    DELETE FROM messages WHERE chat_id = new.migrated_to AND id < 0;
    DELETE FROM cards WHERE chat_id = new.migrated_to AND message_id < 0;
END;

CREATE TRIGGER old_group_added AFTER INSERT ON chats WHEN new.migrated_to IS NOT NULL BEGIN
    UPDATE chats SET migrated_to = new.migrated_to WHERE id = new.id;  -- runs the trigger above
END;
