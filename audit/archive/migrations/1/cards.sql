-- What was read from the messages, so that the work is done once.

CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    sender_id INTEGER NOT NULL,
    key TEXT NOT NULL,  -- the job's id, or else its name
    job TEXT NOT NULL,
    format TEXT,
    UNIQUE (sender_id, key)
);

-- A wording outlives its cards' being read again, and with it the card-to-condition assignment.
CREATE TABLE wordings (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    source_id INTEGER NOT NULL,
    subject TEXT,
    status TEXT,
    template TEXT NOT NULL,
    condition TEXT,
    why TEXT NOT NULL DEFAULT ''
);
CREATE INDEX wordings_by_source ON wordings (source_id);
CREATE INDEX wordings_by_condition ON wordings (condition);

CREATE TABLE readings (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,  -- of the judge's version and the body
    grade TEXT NOT NULL,
    confidence REAL NOT NULL,
    plausible TEXT NOT NULL,
    line INTEGER NOT NULL,
    trait TEXT
);

CREATE TABLE cards (
    id INTEGER PRIMARY KEY,
    chat_id INTEGER NOT NULL,
    topic_id INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    later_parts TEXT,  -- the other message ids of a split card
    part INTEGER NOT NULL,  -- its place in a batch
    at INTEGER NOT NULL,
    text TEXT NOT NULL,
    body TEXT,  -- null where it equals the text
    claimed TEXT NOT NULL,
    wording_id INTEGER NOT NULL,
    figures TEXT NOT NULL,
    occurrence INTEGER,
    silent INTEGER,
    deleted INTEGER NOT NULL,
    reading_id INTEGER,
    UNIQUE (chat_id, message_id, part)
);
CREATE INDEX cards_by_time ON cards (at);
CREATE INDEX cards_by_wording ON cards (wording_id, at);
