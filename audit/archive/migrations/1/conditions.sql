-- What grouping keeps. Each wording's condition is in `wordings`.

-- How a wording looked when it was grouped. Later wordings are compared with this, whatever becomes of its cards.
CREATE TABLE specimens (
    wording_id INTEGER PRIMARY KEY,
    tone TEXT NOT NULL,
    sure INTEGER NOT NULL,
    vector BLOB  -- null until there is something to compare it with
);

-- The ids that a merge retired.
CREATE TABLE aliases (alias TEXT PRIMARY KEY, condition TEXT NOT NULL);

-- The owner's splits by words: a new wording that holds them goes to `condition` instead of `parent`.
CREATE TABLE splits (parent TEXT NOT NULL, words TEXT NOT NULL, condition TEXT NOT NULL, PRIMARY KEY (parent, words));
