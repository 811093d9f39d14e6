-- What `gate` did with each card. Only the gate's own archive has rows here.
CREATE TABLE gated (
    ticket INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    source TEXT NOT NULL,
    text TEXT NOT NULL,
    condition TEXT NOT NULL,
    grade TEXT,
    shadow INTEGER NOT NULL,
    reason TEXT NOT NULL DEFAULT '',
    due_at INTEGER,  -- when it goes out; null if it never does
    owed INTEGER NOT NULL DEFAULT 0,  -- held, and not released yet
    dismissed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX gated_by_time ON gated (at);
CREATE INDEX gated_by_message ON gated (message_id);
CREATE INDEX gated_owed ON gated (due_at) WHERE owed;

CREATE TRIGGER forget_gated AFTER DELETE ON messages BEGIN
    DELETE FROM gated WHERE message_id = old.id;
END;
