CREATE TABLE filings (
    id INTEGER PRIMARY KEY, -- Rises with time, and may change at a rebuild.
    number TEXT NOT NULL COLLATE NOCASE, -- The filing number as printed. A few stand in two series.
    series TEXT NOT NULL -- The registry.
        CHECK (series IN ('algorithm', 'deep_synthesis', 'generative_filed', 'generative_registered')),
    name TEXT NOT NULL, -- The algorithm, model or service.
    company TEXT NOT NULL, -- The filer's legal name.
    province TEXT, -- As printed, or else from the number; 国资委 for a central enterprise.
    kind TEXT, -- The kind of algorithm, as printed or else from the number. Generative AI services have none.
    role TEXT, -- In deep synthesis, whether the filer provides the service or supports it.
    products TEXT, -- The products that use it.
    purpose TEXT, -- What it is for.
    filed_on TEXT, -- The day of filing, which only the generative AI lists give.
    batch TEXT NOT NULL, -- The month of the first list that holds it, as 2026-05.
    listed_on TEXT NOT NULL, -- The day on which that list appeared, or else the first of its month.
    status TEXT NOT NULL CHECK (status IN ('active', 'cancelled')), -- By its remark or a list of cancellations.
    cancelled_on TEXT, -- The day that a list of cancellations gives.
    remark TEXT, -- CAC's note, where it records renames and cancellations.
    lab TEXT, -- The lab of the roster whose `companies` name the filer.
    item_id INTEGER NOT NULL REFERENCES items (id), -- The notice that holds that first list.
    version_id INTEGER NOT NULL REFERENCES item_versions (id), -- The notice's first version with the row as it now reads.
    UNIQUE (number, series)
);
CREATE INDEX filings_by_company ON filings (company, lab);
CREATE INDEX filings_by_series ON filings (series, listed_on, filed_on);

CREATE TABLE filing_history (
    id INTEGER PRIMARY KEY, -- Rises with time.
    number TEXT NOT NULL COLLATE NOCASE, -- The filing's number.
    series TEXT NOT NULL, -- Its registry.
    event TEXT NOT NULL CHECK (event IN ('added', 'cancelled', 'renamed', 'changed', 'removed')), -- What happened.
    filing TEXT NOT NULL, -- JSON: the whole row afterwards, or as it last stood if it was removed.
    item_id INTEGER NOT NULL REFERENCES items (id), -- The notice that showed it.
    version_id INTEGER NOT NULL REFERENCES item_versions (id), -- That notice's version.
    seen_at TEXT NOT NULL -- When that version was fetched.
);
CREATE INDEX filing_history_by_number ON filing_history (number);

CREATE TABLE filing_listings (
    id INTEGER PRIMARY KEY, -- A row as one list prints it. `filings` merges these.
    number TEXT NOT NULL COLLATE NOCASE, -- The filing's number.
    series TEXT NOT NULL, -- Its registry.
    item_id INTEGER NOT NULL REFERENCES items (id), -- The notice.
    sha256 TEXT NOT NULL, -- The page or file that holds the list.
    cancels INTEGER NOT NULL, -- 1 in a list of cancellations.
    listing TEXT NOT NULL, -- JSON: all of the above, and the row.
    UNIQUE (number, series, item_id, sha256, cancels)
);
CREATE INDEX filing_listings_by_item ON filing_listings (item_id, sha256);

CREATE TABLE filing_notices (
    item_id INTEGER PRIMARY KEY REFERENCES items (id), -- A notice that holds lists of filings, or states totals.
    day TEXT NOT NULL, -- Its date, or the day on which it last changed.
    files TEXT NOT NULL, -- JSON list of the pages and files that were searched, each with its faults.
    totals TEXT NOT NULL -- JSON list of the counts that it states.
);

CREATE TABLE filing_summaries (
    version_id INTEGER PRIMARY KEY REFERENCES item_versions (id), -- A version that brought a new or edited list.
    item_id INTEGER NOT NULL REFERENCES items (id), -- Its notice.
    lines TEXT NOT NULL -- JSON list of what the digest or the alert says of it.
);

CREATE TABLE filing_state (
    id INTEGER PRIMARY KEY CHECK (id = 1), -- There is one row.
    read_to INTEGER NOT NULL DEFAULT 0, -- The last version that was searched for lists; -1 asks for all to be read again.
    quiet_to INTEGER NOT NULL DEFAULT 0, -- Versions up to this one are history, and are not mailed.
    companies TEXT NOT NULL DEFAULT '', -- A hash of the roster's companies when `lab` was last filled.
    problems TEXT NOT NULL DEFAULT '[]' -- JSON list of what the asset check reports.
);
INSERT INTO filing_state (id, quiet_to) SELECT 1, id FROM item_versions ORDER BY id DESC LIMIT 1;

-- Stored notices that may hold lists are fetched again within a month. That fetch decides whether to go on.
UPDATE notices SET watch = json_set(
    watch, '$.recheck_on', (SELECT date(last_seen, '+28 days') FROM items WHERE id = notices.item_id)
)
WHERE EXISTS (
    SELECT 1 FROM items JOIN item_versions AS version ON version.id = version_id
    WHERE items.id = notices.item_id
          AND (instr(content, '网信算备') OR (instr(content, '## 附件') AND instr(version.title, '备案信息')))
);
