CREATE TABLE schema_version (
    version INTEGER PRIMARY KEY -- A migration that has been applied.
);

CREATE TABLE feeds (
    name TEXT NOT NULL, -- The source that holds this subscription.
    url_key TEXT NOT NULL, -- SHA-256 of the configured address.
    url TEXT NOT NULL, -- The configured address, with secrets masked.
    kind TEXT NOT NULL, -- The source's kind.
    title TEXT, -- The title that the feed gives itself.
    active INTEGER NOT NULL DEFAULT 1, -- 0 once the source no longer lists it.
    last_status TEXT NOT NULL DEFAULT 'never' -- Outcome of the last poll; stale-error is a failure after a success.
        CHECK (last_status IN ('never', 'fresh', 'revalidated', 'stale-error', 'error')),
    error TEXT, -- Why the last poll failed.
    error_kind TEXT, -- The cause, as one word.
    warnings TEXT NOT NULL DEFAULT '[]', -- JSON list of what the heartbeat says about it.
    dialect TEXT, -- The feed format that was parsed.
    dialect_declared TEXT, -- The feed format that the document claims.
    conformance_notes TEXT, -- JSON list of missing required fields and repairs.
    first_read_at TEXT, -- When the baseline was taken.
    last_attempt_at TEXT, -- The last poll, good or bad.
    last_success_at TEXT, -- The last good poll.
    retry_at TEXT, -- The server asked not to be polled before this.
    settings_hash TEXT, -- The source's settings when the validators were saved.
    validators TEXT, -- JSON: ETag, Last-Modified and the hash of the last reply.
    state TEXT, -- JSON: the cursor and whatever else the kind remembers.
    PRIMARY KEY (name, url_key)
);

CREATE TABLE source_runs (
    id INTEGER PRIMARY KEY, -- Rises with time.
    source TEXT NOT NULL, -- The source polled; `digest` or `alert` for a send.
    run_at TEXT NOT NULL, -- When the run began.
    ok INTEGER NOT NULL CHECK (ok IN (0, 1)), -- 0 if any subscription failed.
    status TEXT NOT NULL CHECK (status IN ('success', 'empty', 'error')), -- `empty` is healthy with nothing new.
    item_count INTEGER NOT NULL DEFAULT 0, -- New or changed items.
    error TEXT, -- What failed, with secrets masked.
    error_kind TEXT, -- The cause, as one word.
    incidents TEXT -- JSON list of one-off remarks for the heartbeat, such as a possible gap.
);
CREATE INDEX source_runs_by_source ON source_runs (source, run_at);

CREATE TABLE raw_rows (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- The order of arrival.
    size INTEGER NOT NULL, -- Bytes in the payload.
    payload TEXT NOT NULL -- JSON: entries as a source read them. Dropped once normalized.
);

CREATE TABLE normalized_rows (
    id INTEGER PRIMARY KEY, -- The raw row that it came from.
    size INTEGER NOT NULL, -- Bytes in the payload.
    payload TEXT NOT NULL -- JSON: entries as Markdown, with hashes. Dropped once versioned.
);

CREATE TABLE items (
    id INTEGER PRIMARY KEY, -- The short id that the digest shows.
    source TEXT NOT NULL, -- The source's name in the config.
    kind TEXT NOT NULL CHECK (kind IN ('notice', 'paper', 'post', 'release', 'capture')), -- What sort of thing it is.
    url TEXT, -- Its link, always http or https.
    link_key TEXT, -- Equal for two spellings of one link.
    title TEXT NOT NULL, -- The title, as plain text.
    title_en TEXT, -- A machine-made English title.
    summary_en TEXT, -- A machine-made one-line summary.
    suggested_category TEXT, -- The language model's suggestion; it never places the item.
    author TEXT, -- The author or authors, as published.
    affiliations TEXT, -- JSON list of the institutions found on a paper.
    summary TEXT NOT NULL DEFAULT '', -- The publisher's summary, as Markdown, if it differs from the content.
    categories TEXT, -- JSON list of the publisher's own categories.
    enclosure TEXT, -- The address of an attached media file.
    published_at TEXT, -- The publisher's date; empty when it gave none that could be read.
    updated_at TEXT, -- The publisher's date of last change.
    first_seen TEXT NOT NULL, -- When it was first fetched.
    last_seen TEXT NOT NULL, -- When it was last read; a reply that has not changed is not read again.
    current_hash TEXT NOT NULL, -- The content hash of the current version.
    version_id INTEGER NOT NULL, -- The current version.
    tier TEXT NOT NULL DEFAULT 'archive' CHECK (tier IN ('alert', 'digest', 'archive')), -- How much it matters.
    category TEXT NOT NULL -- Its section of the digest.
        CHECK (category IN ('regulation', 'research', 'discourse', 'rivals')),
    rule TEXT NOT NULL DEFAULT '', -- The rule that placed it.
    words TEXT NOT NULL DEFAULT '[]', -- JSON list of the words or names that the rule matched.
    score REAL NOT NULL DEFAULT 0, -- Its rank among papers placed by the same rule.
    was_news INTEGER NOT NULL DEFAULT 0, -- 0 if it came in a baseline or a backfill, and so could not be mailed.
    unclassified TEXT -- Set until the current version is classified: whether a digest may then tell it.
        CHECK (unclassified IN ('once', 'again', 'quiet')),
    used_in_issue INTEGER -- The newsletter issue that used it.
);
CREATE INDEX items_by_first_seen ON items (first_seen);
CREATE INDEX items_by_link ON items (link_key);
CREATE INDEX items_unclassified ON items (id) WHERE unclassified IS NOT NULL;

CREATE TABLE item_keys (
    key TEXT PRIMARY KEY, -- SHA-256 of the source's name and one identity of the item.
    item_id INTEGER NOT NULL REFERENCES items (id) -- The item.
) WITHOUT ROWID;

CREATE TABLE item_versions (
    id INTEGER PRIMARY KEY, -- Rises with time.
    item_id INTEGER NOT NULL REFERENCES items (id), -- The item.
    number INTEGER NOT NULL, -- 1 for the item's first version; a return to an earlier text is a new one.
    content_hash TEXT NOT NULL, -- SHA-256 of what the text means, whatever its markup.
    fetched_at TEXT NOT NULL, -- When it was fetched.
    size INTEGER NOT NULL, -- Bytes of text in this row.
    title TEXT NOT NULL, -- The title at the time.
    details TEXT NOT NULL, -- JSON: what is particular to the kind of item.
    raw_excerpt TEXT NOT NULL, -- The start of the content as the source gave it.
    content TEXT NOT NULL, -- The whole text as Markdown, attachments included.
    UNIQUE (item_id, number)
);

CREATE TABLE originals (
    version_id INTEGER NOT NULL REFERENCES item_versions (id), -- The version that this file is evidence of.
    position INTEGER NOT NULL, -- 0 for the page; further pages and attachments follow.
    url TEXT NOT NULL, -- Where it was fetched from.
    name TEXT NOT NULL, -- Its file name.
    sha256 TEXT NOT NULL, -- SHA-256 of the bytes as served.
    PRIMARY KEY (version_id, position)
) WITHOUT ROWID;
CREATE INDEX originals_by_hash ON originals (sha256);

CREATE TABLE blobs (
    sha256 TEXT NOT NULL, -- SHA-256 of the bytes as served.
    part INTEGER NOT NULL, -- Large files are cut into parts, from 0.
    data BLOB NOT NULL, -- The parts, joined, are one zlib stream.
    PRIMARY KEY (sha256, part)
);

CREATE TABLE sightings (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- The order of observation. Dropped once the docket stage has judged it.
    item_id INTEGER NOT NULL REFERENCES items (id), -- The watched item.
    version_id INTEGER NOT NULL REFERENCES item_versions (id), -- Its current version after that poll.
    seen_at TEXT NOT NULL, -- When the poll began.
    facts TEXT NOT NULL -- JSON: what the source observed.
);

CREATE TABLE reports (
    kind TEXT NOT NULL, -- What is to be told in a digest: `item`, `change` and so on.
    ref NOT NULL, -- Its id among things of that kind.
    message_id TEXT, -- The digest that told it; empty while it is due.
    PRIMARY KEY (kind, ref)
) WITHOUT ROWID;
CREATE INDEX reports_by_message ON reports (message_id, kind);

CREATE TABLE digests (
    day TEXT PRIMARY KEY, -- The local date; there is never a second digest for it.
    message_id TEXT NOT NULL, -- Its message in the outbox.
    last_version_id INTEGER NOT NULL, -- The newest version that its heartbeat counted.
    last_run_id INTEGER NOT NULL, -- The newest source run that its heartbeat covered.
    carried_over INTEGER NOT NULL DEFAULT 0 -- 1 if it may not have arrived, so that the next one tells it all again.
);
