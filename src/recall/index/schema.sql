CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Every file that was listed. One that is not indexed has no digest, and a problem unless it is withheld.
-- An id is never used again, so that a vector that arrives late cannot join the wrong passage.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    stamp INTEGER NOT NULL,
    digest TEXT,
    problem TEXT
);

CREATE TABLE names (
    key TEXT NOT NULL,
    note INTEGER NOT NULL,
    is_common INTEGER NOT NULL,
    PRIMARY KEY (key, note)
) WITHOUT ROWID;
CREATE INDEX names_by_note ON names (note);

CREATE TABLE passages (id INTEGER PRIMARY KEY, heading TEXT NOT NULL, label TEXT NOT NULL, text TEXT NOT NULL);

CREATE TABLE refs (
    passage INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    key TEXT NOT NULL,
    target TEXT NOT NULL,
    PRIMARY KEY (passage, kind, key, target)
) WITHOUT ROWID;
CREATE INDEX refs_by_key ON refs (key, kind);

CREATE TABLE vectors (passage INTEGER PRIMARY KEY, vector BLOB NOT NULL);

-- It is given folded words, and adds only the stemming.
CREATE VIRTUAL TABLE words USING fts5 (label, text, content = '', tokenize = 'porter ascii');
-- The words of a note that was deleted or marked private must not linger in the file.
INSERT INTO words (words, rank) VALUES ('secure-delete', 1);
