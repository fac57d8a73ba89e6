CREATE TABLE docket_doubts (
    id TEXT PRIMARY KEY, -- A hash of the item and both texts, so that no doubt is told twice.
    item_id INTEGER NOT NULL REFERENCES items (id), -- A docket item whose edge changed, which may be only its site's doing.
    was TEXT NOT NULL, -- The lines before; empty if they were added.
    now TEXT NOT NULL, -- The lines after; empty if they were removed.
    seen_at TEXT NOT NULL -- When the difference was first seen.
) WITHOUT ROWID;
