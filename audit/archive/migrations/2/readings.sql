-- A card of format 1 may hold a neighbour's reading, so every card is read again.

UPDATE cards SET reading_id = NULL;
DELETE FROM readings;

ALTER TABLE readings ADD COLUMN danger REAL NOT NULL DEFAULT 0;
ALTER TABLE readings ADD COLUMN judge TEXT NOT NULL DEFAULT 'embedded';
