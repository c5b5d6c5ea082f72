-- Each new source is compared with the limited ones, which are few among thousands.
CREATE INDEX limited_sources ON sources (id) WHERE json_extract(definition, '$.limited');
CREATE INDEX limited_removed_sources ON removed_sources (id) WHERE json_extract(finding, '$.limited');
