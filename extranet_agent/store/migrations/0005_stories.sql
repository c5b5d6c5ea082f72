-- Rows are appended, and blanked when their article changes or goes. See shared/duplicates/storage.py.
CREATE TABLE fingerprints (
    number INTEGER PRIMARY KEY,
    stamp INTEGER NOT NULL,
    item TEXT NOT NULL,
    story TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    reason TEXT
);
CREATE INDEX fingerprints_reprints ON fingerprints (story) WHERE reason IS NOT NULL;

-- Bodies are pruned once the portal has them, but later reprints must still be compared with something.
CREATE TABLE fingerprinted_texts (
    item TEXT PRIMARY KEY,
    number INTEGER NOT NULL,
    updated_at TEXT,
    title BLOB NOT NULL,
    compressed_text BLOB NOT NULL
);

CREATE TABLE fingerprint_scheme (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    scheme BLOB NOT NULL
);
