CREATE TABLE sources (
    id TEXT PRIMARY KEY,
    -- The Source as JSON. It names secrets and holds none, though its location may be a private feed's.
    definition TEXT NOT NULL,
    -- For finding a source that is added twice: where it is, and the site's address if a feed was discovered there.
    location TEXT NOT NULL,
    first_location TEXT,
    cursor TEXT NOT NULL DEFAULT '{}',
    last_poll TEXT,
    last_success TEXT,
    last_lead TEXT,
    first_success TEXT,
    -- Failed polls in a row.
    failures INTEGER NOT NULL DEFAULT 0,
    -- Messages as JSON: what went wrong at the last poll, and the newest thing worth telling.
    problem TEXT,
    notice TEXT,
    noticed_at TEXT
);
CREATE INDEX sources_by_location ON sources (location);
CREATE INDEX sources_by_first_location ON sources (first_location);
