-- The newest record of each item. A pruned one keeps its row, with no content, so that numbers never come round again.
CREATE TABLE log (
    item TEXT PRIMARY KEY,
    sequence INTEGER NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    digest TEXT NOT NULL,
    written_at TEXT NOT NULL,
    content TEXT
);
CREATE INDEX log_kind ON log (kind, sequence);

-- Every blob that the log has named. Pruning deletes those that it no longer needs, and no others.
CREATE TABLE log_blobs (hash TEXT PRIMARY KEY) WITHOUT ROWID;

-- Exports, arrivals, ranges and receipts, as named JSON documents.
CREATE TABLE ferry_notes (name TEXT PRIMARY KEY, text TEXT NOT NULL);

-- The newest record that each portal has sent of each item.
CREATE TABLE ferry_items (
    sender TEXT NOT NULL,
    item TEXT NOT NULL,
    generation INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    kind TEXT NOT NULL,
    digest TEXT NOT NULL,
    bundle TEXT NOT NULL,
    understood TEXT NOT NULL,
    line TEXT,
    PRIMARY KEY (sender, item)
);
CREATE INDEX ferry_items_kept ON ferry_items (sender) WHERE line IS NOT NULL;
