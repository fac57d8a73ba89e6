-- The word indexes hold no text, and are only appended to: a row's id is a version's, and `items.version_id` says
-- which rows are current. Titles have an index of their own, so that finding them never walks the bodies' word lists.
CREATE VIRTUAL TABLE search_titles USING fts5 (
    terms, content = '', columnsize = 0, tokenize = "unicode61 remove_diacritics 2 tokenchars '。'"
);
CREATE VIRTUAL TABLE search_texts USING fts5 (
    terms, content = '', columnsize = 0, tokenize = "unicode61 remove_diacritics 2 tokenchars '。'"
);
-- Write a batch as one segment, and merge segments less often: both make a large poll cheaper.
INSERT INTO search_texts (search_texts, rank) VALUES ('hashsize', 16000000);
INSERT INTO search_texts (search_texts, rank) VALUES ('automerge', 8);

CREATE INDEX items_by_version ON items (version_id, tier, category, source, published_at, first_seen);
CREATE INDEX items_by_filter ON items (tier, category, source, published_at, first_seen, version_id);

CREATE TABLE embeddings (
    version_id INTEGER PRIMARY KEY REFERENCES item_versions (id), -- The version whose text was embedded.
    method TEXT NOT NULL, -- The model and chunk size that made the vectors.
    vectors BLOB NOT NULL -- One vector of signed bytes for the title, then one for each chunk.
);
