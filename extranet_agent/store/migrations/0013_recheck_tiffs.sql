-- A TIFF of several pages was held only for its type.
INSERT OR IGNORE INTO rechecks
SELECT number FROM quarantine
WHERE state = 'held' AND part = 'attachment' AND reason LIKE '%a picture of several pages%';
