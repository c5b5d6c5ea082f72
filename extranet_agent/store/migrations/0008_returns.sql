-- The newest state of each request. Its sources are rows of `sources` that name it.
CREATE TABLE requests (
    id TEXT PRIMARY KEY,
    portal TEXT NOT NULL,
    -- The Request as JSON, and a Message that says what could not be set up for it.
    payload TEXT NOT NULL,
    refusal TEXT,
    -- The last RequestReport on single pages, once their sources have been cleared away.
    final_report TEXT,
    -- The day that `leads` counts new leads for, and how many were over the quota on it.
    day TEXT NOT NULL DEFAULT '',
    leads INTEGER NOT NULL DEFAULT 0,
    over_quota INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX sources_by_request ON sources (json_extract(definition, '$.request'));

-- The queries that the operator says are registered as Google Alerts.
CREATE TABLE alerts (query TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE releases (
    -- Its folder's name in the outbox, from its id and its hash.
    name TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    portal TEXT NOT NULL,
    payload TEXT NOT NULL,
    -- The Origin as JSON: the bundle that it came in, and the key that signed it.
    origin TEXT NOT NULL,
    received_at TEXT NOT NULL,
    -- received, in-outbox (which is final where there is no hook), for-hook or passed-on.
    state TEXT NOT NULL DEFAULT 'received',
    problem TEXT,
    tried_at REAL
);
