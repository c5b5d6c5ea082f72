-- One row for each design that a list source's detail pages have had on one host. Versions count up within a source.
CREATE TABLE templates (
    source_id TEXT NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    version INTEGER NOT NULL,
    host TEXT NOT NULL,
    learned_at TEXT NOT NULL,
    template TEXT NOT NULL,
    PRIMARY KEY (source_id, version)
);

-- Detail pages, compressed: those whose fields are still to be read, and a few examples of each design.
CREATE TABLE template_pages (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id TEXT NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    item TEXT NOT NULL,
    -- The template that it fits, 0 if it fits none, or NULL before it is read.
    version INTEGER,
    -- How often reading it has begun, so that a page that kills the agent is given up.
    attempts INTEGER NOT NULL DEFAULT 0,
    page BLOB NOT NULL,
    UNIQUE (source_id, item)
);
