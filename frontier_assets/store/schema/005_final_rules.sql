CREATE INDEX notices_by_version ON items (version_id) WHERE kind = 'notice';

CREATE TABLE rule_notices (
    item_id INTEGER PRIMARY KEY REFERENCES items (id), -- A regulator's notice that was checked for drafts and finals.
    version_id INTEGER NOT NULL UNIQUE, -- The version that was checked.
    drafts TEXT -- JSON list of the rules that it puts out for comment; empty if it is no consultation.
);
CREATE INDEX rule_notices_with_drafts ON rule_notices (item_id) WHERE drafts IS NOT NULL;

CREATE TABLE final_rules (
    id INTEGER PRIMARY KEY, -- Rises with time.
    draft_id INTEGER NOT NULL REFERENCES items (id), -- The notice that held the draft.
    name TEXT NOT NULL, -- The rule's name in that draft.
    final_id INTEGER NOT NULL REFERENCES items (id), -- The notice that holds the final text.
    compared INTEGER NOT NULL CHECK (compared IN (0, 1)), -- 0 if either text could not be read.
    summary TEXT NOT NULL, -- What changed from the draft to the final text.
    UNIQUE (draft_id, name)
);
