CREATE TABLE set_aside (
    key TEXT PRIMARY KEY, -- Names an item that failed a stage, or an input that passed its reader's limit.
    stage TEXT NOT NULL, -- The asset in which it failed.
    source TEXT, -- Its source, where that is known.
    label TEXT, -- Its title and link; null for an input, which its poll names.
    reason TEXT NOT NULL, -- Words that complete "it …".
    digest TEXT, -- Of what failed. Once the item says something else, it is tried again.
    code TEXT NOT NULL, -- A hash of the installed code. Once that changes, it is tried again.
    set_at TEXT NOT NULL, -- When it failed.
    payload TEXT -- JSON: what puts it back in its stage's queue.
);
