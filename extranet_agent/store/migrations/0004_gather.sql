-- One row for each URL that a source ever named. Rows are blanked but never deleted, so a URL stays known.
-- Times are Unix seconds.
CREATE TABLE leads (
    item TEXT PRIMARY KEY,
    url TEXT NOT NULL,
    host TEXT NOT NULL,
    state TEXT NOT NULL,
    due_at REAL,
    first_seen REAL NOT NULL,
    had_at REAL,
    attempts INTEGER NOT NULL DEFAULT 0,
    reason TEXT,
    forced INTEGER NOT NULL DEFAULT 0,
    -- The item that a click tracker or a redirect turned out to stand for.
    alias TEXT NOT NULL DEFAULT '',
    digest TEXT NOT NULL DEFAULT '',
    complete INTEGER NOT NULL DEFAULT 1,
    etag TEXT NOT NULL DEFAULT '',
    last_modified TEXT NOT NULL DEFAULT '',
    -- How each attachment was last seen, as JSON.
    file_marks TEXT NOT NULL DEFAULT '{}',
    -- What the source said of it, as JSON.
    offer TEXT NOT NULL,
    -- A page that the source brought along, until it is in the log.
    page BLOB
);
CREATE INDEX leads_due ON leads (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX leads_state ON leads (state, first_seen);

CREATE TABLE findings (
    number INTEGER PRIMARY KEY,
    item TEXT NOT NULL,
    source_id TEXT NOT NULL,
    query TEXT NOT NULL,
    -- The source's terms or filter turned the page down, so the article does not name it: a mark of those rules.
    refused_by TEXT NOT NULL DEFAULT '',
    UNIQUE (item, source_id, query)
);
CREATE INDEX findings_source ON findings (source_id, number);

CREATE TABLE hosts (
    host TEXT PRIMARY KEY,
    browser_until REAL NOT NULL DEFAULT 0,
    paused_until REAL NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- In how many of a host's stories a line has stood. One that is in many is the site's boilerplate.
CREATE TABLE line_marks (
    host TEXT NOT NULL,
    mark TEXT NOT NULL,
    stories INTEGER NOT NULL,
    seen_at REAL NOT NULL,
    PRIMARY KEY (host, mark)
) WITHOUT ROWID;
CREATE INDEX line_marks_repeated ON line_marks (host, stories) WHERE stories > 1;

-- What the security check withheld. The original is a blob while the state is 'held' or 'released'.
CREATE TABLE quarantine (
    number INTEGER PRIMARY KEY,
    item TEXT NOT NULL,
    part TEXT NOT NULL,
    url TEXT NOT NULL,
    name TEXT NOT NULL,
    blob TEXT NOT NULL,
    size INTEGER NOT NULL,
    reason TEXT NOT NULL,
    held_at REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'held',
    UNIQUE (item, part, url, blob)
);

-- When each of the agent's own tasks last began and ended.
CREATE TABLE tasks (name TEXT PRIMARY KEY, started_at REAL NOT NULL, finished_at REAL, problem TEXT);

CREATE TABLE sticks (token TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, path TEXT NOT NULL);
