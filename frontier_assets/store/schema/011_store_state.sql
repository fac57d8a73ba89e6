CREATE TABLE store_state (
    name TEXT PRIMARY KEY, -- `id`, which the marker names, or `timezone`, in which `items.published_on` is given.
    value TEXT NOT NULL -- Its value.
) WITHOUT ROWID;

ALTER TABLE items ADD COLUMN published_on TEXT; -- The day printed on a notice; otherwise the day, in your time zone, on which it was published or else first seen.
ALTER TABLE items ADD COLUMN feed_key TEXT; -- The `feeds.url_key` of the address that last listed it, if that is known.

CREATE TABLE source_pasts (
    name TEXT PRIMARY KEY, -- A source that took over addresses, or whose name another source once had.
    key_scopes TEXT NOT NULL, -- JSON list of the names that its items' keys are hashed with; new keys use the first.
    former_names TEXT NOT NULL -- JSON list of the other source names under which its items are in the word indexes.
) WITHOUT ROWID;

-- The order in which digests were made, whatever the clock said.
CREATE INDEX digests_by_run ON digests (last_run_id, last_version_id);

-- The same view in words that SQLite 3.37 can read.
DROP VIEW lab_papers;
CREATE VIEW lab_papers (item_id, lab, rule, day, title, url, version_id) AS
SELECT id, json_extract(words, '$[0]'), rule, substr(coalesce(published_at, first_seen), 1, 10), title, url, version_id
FROM items WHERE kind = 'paper' AND rule GLOB 'lab_*';

CREATE TABLE masked_blobs (
    sha256 TEXT PRIMARY KEY, -- SHA-256 of bytes that echoed one of the config's secrets, as they were served.
    masked_sha256 TEXT NOT NULL -- SHA-256 of what `blobs` holds in their place.
) WITHOUT ROWID;
