CREATE TABLE uses (
    item_id INTEGER NOT NULL REFERENCES items (id), -- An item that the newsletter used.
    issue INTEGER NOT NULL, -- The issue that used it.
    version_id INTEGER NOT NULL REFERENCES item_versions (id), -- Its version when the use was recorded here.
    PRIMARY KEY (item_id, issue)
) WITHOUT ROWID;
INSERT INTO uses (item_id, issue, version_id)
SELECT id, used_in_issue, version_id FROM items WHERE used_in_issue IS NOT NULL;
