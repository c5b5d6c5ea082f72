-- How a removed source is named on the articles that it found, so that the portal's limit on it still binds them.
CREATE TABLE removed_sources (
    id TEXT PRIMARY KEY,
    finding TEXT NOT NULL
);
