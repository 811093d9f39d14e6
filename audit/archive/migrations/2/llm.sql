-- What LLMs have answered, so that nothing is asked twice.

CREATE TABLE answers (
    llm TEXT NOT NULL,
    digest BLOB NOT NULL,  -- of the card, apart from its times and ids
    wording_id INTEGER NOT NULL,
    grade TEXT NOT NULL,
    confidence REAL NOT NULL,
    plausible TEXT NOT NULL,
    line INTEGER NOT NULL,
    trait TEXT,
    danger REAL NOT NULL,
    judge TEXT NOT NULL,
    headline TEXT NOT NULL,
    reason TEXT NOT NULL,
    next_step TEXT NOT NULL,
    PRIMARY KEY (llm, digest)
);
CREATE INDEX answers_by_wording ON answers (wording_id);

CREATE TRIGGER answers_go_with_their_wording AFTER DELETE ON wordings
BEGIN
    DELETE FROM answers WHERE wording_id = old.id;
END;

-- People's remarks that an LLM has read.
CREATE TABLE heard (
    llm TEXT NOT NULL,
    chat_id INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    accepts TEXT,  -- the id of the condition that the remark accepts, if any
    PRIMARY KEY (llm, chat_id, message_id)
);
