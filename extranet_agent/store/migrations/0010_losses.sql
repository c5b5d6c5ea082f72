-- The hash of a text that a check found in an article's place, and since when it has stood there.
CREATE TABLE stand_ins (item TEXT PRIMARY KEY, digest TEXT NOT NULL, since REAL NOT NULL) WITHOUT ROWID;
CREATE INDEX stand_ins_by_text ON stand_ins (digest);

-- The lost blobs whose pages have been made due again.
CREATE TABLE sought_blobs (hash TEXT PRIMARY KEY) WITHOUT ROWID;
