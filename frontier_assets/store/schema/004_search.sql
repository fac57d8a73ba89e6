-- The word indexes hold no text, and are only appended to: a row's id is a version's, and `items.version_id` says
-- which rows are current. Each row ends with a term that names its source, so that a filter narrows the match itself.
-- Titles have an index of their own, so that finding them never walks the bodies' word lists.
CREATE VIRTUAL TABLE search_titles USING fts5 (
    terms, content = '', tokenize = "unicode61 remove_diacritics 2 tokenchars '。'"
);
CREATE VIRTUAL TABLE search_texts USING fts5 (
    terms, content = '', columnsize = 0, tokenize = "unicode61 remove_diacritics 2 tokenchars '。'"
);
-- Write a batch as one segment, and merge segments less often: both make a large poll cheaper.
INSERT INTO search_texts (search_texts, rank) VALUES ('hashsize', 16000000);
INSERT INTO search_texts (search_texts, rank) VALUES ('automerge', 8);

-- English titles and summaries arrive later and may be replaced, so their index is by item and keeps its text.
CREATE VIRTUAL TABLE search_english USING fts5 (terms, columnsize = 0, tokenize = "unicode61 remove_diacritics 2");
CREATE TRIGGER search_english_follows AFTER UPDATE OF title_en, summary_en ON items
WHEN new.title_en IS NOT old.title_en OR new.summary_en IS NOT old.summary_en
BEGIN
    DELETE FROM search_english WHERE rowid = new.id;
    INSERT INTO search_english (rowid, terms)
    VALUES (new.id, coalesce(new.title_en, '') || ' ' || coalesce(new.summary_en, ''));
END;

-- Filters are answered from these alone. The expression is `filters.DATED`, and must stay the same as it.
CREATE INDEX items_by_version ON items (
    version_id, source, tier, category,
    coalesce(iif(kind = 'notice', date(published_at, '+8 hours') || 'T12:00:00+00:00', published_at), first_seen)
);
CREATE INDEX items_by_source ON items (
    source, tier, category,
    coalesce(iif(kind = 'notice', date(published_at, '+8 hours') || 'T12:00:00+00:00', published_at), first_seen),
    version_id
);

CREATE TABLE embeddings (
    version_id INTEGER PRIMARY KEY REFERENCES item_versions (id), -- The version whose text was embedded.
    method TEXT NOT NULL, -- The model and chunk size that made the vectors.
    size INTEGER NOT NULL, -- Bytes in the vectors.
    vectors BLOB NOT NULL -- A vector of signed bytes for each chunk, the title's first.
);
