-- The pull's cursor: runs of message ids that are held in full. An interrupted pull leaves more than one.
CREATE TABLE spans (
    chat_id INTEGER NOT NULL,
    low INTEGER NOT NULL,
    high INTEGER NOT NULL,
    since INTEGER NOT NULL  -- whatever lies below `low` is older than this; 0 at the chat's start
);

-- What is erased is no longer held, so that a later pull can fetch it again.
CREATE TRIGGER spans_follow_messages AFTER DELETE ON messages BEGIN
    UPDATE spans SET low = old.id + 1, since = max(since, old.at + 1)
    WHERE chat_id = old.chat_id AND old.id BETWEEN low AND high;
END;
CREATE TRIGGER spans_follow_chats AFTER DELETE ON chats BEGIN
    DELETE FROM spans WHERE chat_id = old.id;
END;
