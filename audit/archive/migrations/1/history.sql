-- What Telegram held. Nothing here can be rebuilt from the other tables.

CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE chats (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    kind TEXT NOT NULL,
    has_topics INTEGER NOT NULL,
    origin TEXT NOT NULL,
    username TEXT,
    migrated_to INTEGER,
    active_at INTEGER,
    imported INTEGER NOT NULL,
    reach_since INTEGER,
    reach_until INTEGER,
    problem TEXT
);

CREATE TABLE topics (
    chat_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    title TEXT NOT NULL,
    closed INTEGER NOT NULL,
    hidden INTEGER NOT NULL,
    deleted INTEGER NOT NULL,
    PRIMARY KEY (chat_id, id)
);

CREATE TABLE senders (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    username TEXT,
    origin TEXT NOT NULL,
    named_bot INTEGER NOT NULL DEFAULT 0,  -- by `import --bot`
    machine INTEGER NOT NULL DEFAULT 0     -- how its messages were last classed
);

CREATE TABLE members (chat_id INTEGER NOT NULL, sender_id INTEGER NOT NULL, PRIMARY KEY (chat_id, sender_id));

CREATE TABLE messages (
    chat_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    topic_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    sender_id INTEGER NOT NULL,
    text TEXT NOT NULL,
    reply_to INTEGER,
    service INTEGER NOT NULL,
    forwarded INTEGER NOT NULL,
    outgoing INTEGER,
    silent INTEGER,
    mentioned INTEGER,
    edited_at INTEGER,
    media TEXT,
    reactions TEXT,
    owner_reacted INTEGER,
    deleted INTEGER NOT NULL,
    origin TEXT NOT NULL,
    class TEXT,  -- null until it is classed, and again once it changes
    PRIMARY KEY (chat_id, id)
);
CREATE INDEX messages_by_time ON messages (chat_id, at);
CREATE INDEX messages_unclassed ON messages (chat_id, at) WHERE class IS NULL;
CREATE INDEX messages_replying ON messages (chat_id, reply_to) WHERE reply_to IS NOT NULL;
CREATE INDEX messages_reacted ON messages (chat_id, id) WHERE reactions IS NOT NULL;

-- A row stands for a run of pulls that saw the same state, so a frequent watch does not bloat the archive.
CREATE TABLE watermarks (
    chat_id INTEGER NOT NULL,
    topic_id INTEGER NOT NULL,
    first_seen INTEGER NOT NULL,
    last_seen INTEGER NOT NULL,
    read_up_to INTEGER NOT NULL,
    server_unread INTEGER,
    muted INTEGER,
    never_opened INTEGER NOT NULL,
    PRIMARY KEY (chat_id, topic_id, first_seen)
);
