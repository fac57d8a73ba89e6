CREATE TABLE recognised_files (
    sha256 TEXT PRIMARY KEY, -- SHA-256 of a file that holds scanned pages or pictures.
    done INTEGER NOT NULL, -- How many of them have been recognised.
    total INTEGER NOT NULL, -- How many it holds.
    text TEXT NOT NULL -- What OCR made of them so far.
);

CREATE TABLE recognised_versions (
    version_id INTEGER PRIMARY KEY REFERENCES item_versions (id), -- A version whose scans have all been recognised.
    text TEXT NOT NULL, -- What OCR made of them, under each file's name. It is never compared to find a change.
    deadline TEXT -- The last day for comments in that text, in Beijing.
);

-- The expression is `recognised.HAS_SCANS`, and must stay the same as it.
CREATE INDEX versions_with_scans ON item_versions (fetched_at)
WHERE instr(details, 'a scan, with no text') OR instr(details, 'an image') OR instr(details, 'only pictures');

-- Like `search_texts`, for the versions with recognised text, which arrives after theirs was indexed.
CREATE VIRTUAL TABLE search_recognised USING fts5 (
    terms, content = '', columnsize = 0, tokenize = "unicode61 remove_diacritics 2 tokenchars '。'"
);

-- A recognised deadline serves only where the notice gives none.
CREATE TRIGGER docket_takes_recognised_deadline AFTER INSERT ON docket WHEN new.deadline IS NULL
BEGIN
    UPDATE docket SET deadline = (SELECT deadline FROM recognised_versions WHERE version_id = new.version_id)
    WHERE item_id = new.item_id;
END;
