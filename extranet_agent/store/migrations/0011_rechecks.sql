-- Files that were held only for their type (archives, RTF, old PowerPoint, OFD with a bad side file), and that the
-- next run checks again.
CREATE TABLE rechecks (number INTEGER PRIMARY KEY);
INSERT INTO rechecks
SELECT number FROM quarantine
WHERE state = 'held' AND part = 'attachment' AND (
    reason LIKE '%It is an archive%'
    OR reason LIKE '%not of a type that can be checked%'
    OR reason LIKE '%old PowerPoint file%'
    OR reason LIKE '%It is damaged%'
);
