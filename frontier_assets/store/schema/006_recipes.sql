CREATE TABLE seen_keys (
    bucket TEXT NOT NULL, -- The recipe's dedupe bucket, which several sources may share.
    key TEXT NOT NULL, -- SHA-256 of the dedupe key.
    source TEXT NOT NULL, -- A source that has listed it.
    is_first INTEGER NOT NULL CHECK (is_first IN (0, 1)), -- 1 for the source that listed it first, and stores it.
    last_seen TEXT NOT NULL, -- When that source last read a page that listed it.
    PRIMARY KEY (bucket, key, source)
) WITHOUT ROWID;
