CREATE TABLE notices (
    item_id INTEGER PRIMARY KEY REFERENCES items (id), -- A notice from a regulator's board or standing page.
    source TEXT NOT NULL, -- The source's name in the config.
    read_until TEXT, -- The last day on which it is read again; 9999-12-31 while it is on a board's first page.
    watch TEXT NOT NULL -- JSON: its address, its board, and the validators of its page and files.
);
CREATE INDEX notices_by_source ON notices (source);

CREATE TABLE docket (
    item_id INTEGER PRIMARY KEY REFERENCES items (id), -- A consultation or standing page whose changes alert.
    version_id INTEGER NOT NULL REFERENCES item_versions (id), -- The version that changes are measured from.
    deadline TEXT, -- The last day for comments, in Beijing.
    withdrawn INTEGER NOT NULL DEFAULT 0, -- 1 once two polls have found it gone.
    pending TEXT, -- The hash of an earlier text, or `gone`, that the next poll must confirm.
    earlier TEXT NOT NULL -- JSON list of the hashes of every text and file that it has had.
);
CREATE INDEX docket_by_deadline ON docket (deadline);

CREATE TABLE docket_changes (
    id INTEGER PRIMARY KEY, -- Rises with time.
    item_id INTEGER NOT NULL REFERENCES items (id), -- The item that changed.
    version_id INTEGER NOT NULL REFERENCES item_versions (id), -- Its version after the change.
    source TEXT NOT NULL, -- The source's name in the config.
    url TEXT NOT NULL, -- The item's link at the time.
    title TEXT NOT NULL, -- Its title at the time.
    kind TEXT NOT NULL -- What happened.
        CHECK (kind IN ('new', 'text', 'deadline', 'attachment', 'withdrawn', 'reverted')),
    summary TEXT NOT NULL, -- The change in one line.
    deadline TEXT, -- The last day for comments after the change, in Beijing.
    finding TEXT NOT NULL, -- JSON: the clauses before and after, with the changed characters marked.
    fingerprint TEXT NOT NULL, -- Equal when two sources see one change to one link.
    detected_at TEXT NOT NULL, -- When it was judged to be a change.
    message_id TEXT -- The alert that told it; empty if it waited for the digest or another source had told it.
);
CREATE INDEX docket_changes_by_item ON docket_changes (item_id);
CREATE INDEX docket_changes_by_time ON docket_changes (detected_at);
