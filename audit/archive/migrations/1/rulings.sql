-- A ruling names wordings and a card, not a condition id, so that regrouping orphans nothing.
CREATE TABLE rulings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    part INTEGER NOT NULL,
    ruling TEXT NOT NULL  -- the whole record, as JSON
);
