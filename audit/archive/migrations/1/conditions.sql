-- What grouping keeps. Each wording's condition is in `wordings`.

-- How a wording looked when it was grouped. Later wordings are compared with this, whatever becomes of its cards.
CREATE TABLE specimens (
    id INTEGER PRIMARY KEY,  -- rises in the order of grouping
    wording_id INTEGER NOT NULL UNIQUE,
    source_id INTEGER NOT NULL,
    strand TEXT NOT NULL,  -- the condition that grouping chose, before any merge or split
    fault REAL NOT NULL,
    normal REAL NOT NULL,
    recovery REAL NOT NULL,
    vector BLOB  -- null until there is something to compare it with
);
CREATE INDEX specimens_by_source ON specimens (source_id);

-- The conditions that need no comparing: a subject that a format names, or a source's silence leaks.
CREATE TABLE subjects (
    source_id INTEGER NOT NULL,
    subject TEXT NOT NULL,
    condition TEXT NOT NULL,
    PRIMARY KEY (source_id, subject)
);

-- The ids that a merge retired.
CREATE TABLE aliases (alias TEXT PRIMARY KEY, condition TEXT NOT NULL);

-- The owner's splits by words: a new wording that holds them goes to `condition` instead of `parent`.
CREATE TABLE splits (parent TEXT NOT NULL, words TEXT NOT NULL, condition TEXT NOT NULL);
