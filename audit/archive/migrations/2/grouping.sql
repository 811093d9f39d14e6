-- Conditions follow jobs, and keep faults apart from healthy reports.

-- A template whose cards are in two rooms, or partly faults and partly reports, has a wording for each kind.
ALTER TABLE wordings ADD COLUMN origin BLOB;  -- the digest of the first of them; null in that one
ALTER TABLE wordings ADD COLUMN room TEXT;  -- null where rooms are not told apart
ALTER TABLE wordings ADD COLUMN side TEXT;  -- 'fault' or 'report'; null while no card is surely either
CREATE INDEX wordings_by_origin ON wordings (origin) WHERE origin IS NOT NULL;

ALTER TABLE wordings ADD COLUMN job TEXT;  -- inferred, where its cards name none

-- A stale wording is grouped again once it has a graded card. It keeps its condition until then, so that ids resolve.
ALTER TABLE wordings ADD COLUMN stale INTEGER NOT NULL DEFAULT 0;
UPDATE wordings SET stale = 1 WHERE condition IS NOT NULL;
UPDATE specimens SET vector = NULL;
DELETE FROM subjects WHERE subject = '‹silence›';

-- Whatever the owner merged or split stays as it is: both sides of it.
UPDATE wordings SET why = 'kept as the owner merged or split it' WHERE why NOT LIKE '% by the owner%' AND condition IN (
    SELECT condition FROM aliases
    UNION SELECT parent FROM splits
    UNION SELECT strand FROM specimens JOIN wordings ON wordings.id = wording_id WHERE why LIKE 'split off by the owner%'
);

-- The wordings whose cards were read since grouping last looked.
CREATE TABLE newly_read (wording_id INTEGER PRIMARY KEY);
CREATE TRIGGER note_reading AFTER UPDATE OF reading_id ON cards
WHEN new.reading_id IS NOT NULL AND new.reading_id IS NOT old.reading_id BEGIN
    INSERT OR IGNORE INTO newly_read VALUES (new.wording_id);
END;

-- An LLM's grades of single cards. They outrank the cards' readings in what goes with what.
CREATE TABLE given_grades (
    chat_id INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    part INTEGER NOT NULL,
    grade TEXT NOT NULL,
    PRIMARY KEY (chat_id, message_id, part)
) WITHOUT ROWID;

-- A split by room has that in place of words.
ALTER TABLE splits ADD COLUMN room TEXT;

-- Merges and splits from another archive, for the wordings that this one has not grouped yet.
CREATE TABLE pins (digest BLOB PRIMARY KEY, condition TEXT NOT NULL, why TEXT NOT NULL) WITHOUT ROWID;
