ALTER TABLE rule_notices ADD COLUMN reader TEXT; -- A hash of the code that read it. When that changes, all are read again.
DROP INDEX rule_notices_with_drafts;
CREATE INDEX final_rules_by_final ON final_rules (final_id);

CREATE TABLE rule_facts (
    item_id INTEGER NOT NULL REFERENCES items (id), -- The notice that says it.
    role TEXT NOT NULL, -- What the notice does to the rule.
    key TEXT NOT NULL, -- The rule's name, in the form that is compared.
    subject TEXT NOT NULL, -- That name without words such as 管理 and 办法.
    new_subject TEXT, -- The same for a name that an amendment gives it.
    has_text INTEGER NOT NULL, -- 1 if the notice holds the rule's articles.
    fact TEXT NOT NULL, -- JSON: all that the notice says of the rule.
    PRIMARY KEY (item_id, role, key)
) WITHOUT ROWID;
CREATE INDEX rule_facts_by_subject ON rule_facts (subject);
CREATE INDEX rule_facts_that_link ON rule_facts (subject, new_subject, has_text) WHERE has_text OR new_subject IS NOT NULL;

CREATE TABLE rule_records (
    id INTEGER PRIMARY KEY, -- The rule's id. The view `rules` adds its status.
    subject TEXT NOT NULL, -- That of its first fact.
    name TEXT NOT NULL, -- Its latest official name.
    earlier_names TEXT NOT NULL, -- JSON list of its other names, latest first.
    issuer TEXT, -- The offices that issued it.
    number TEXT, -- The final text's document number.
    draft_published_on TEXT, -- When its first draft was published.
    deadline TEXT, -- The last day for comments on its latest draft.
    published_on TEXT, -- When the final text was published.
    effective_on TEXT, -- When the final text takes effect.
    repealed_on TEXT, -- When a repeal takes effect.
    draft_id INTEGER REFERENCES items (id), -- The notice of its latest draft.
    open_until TEXT, -- The deadline, or a guess where none is stated.
    withdrawn INTEGER NOT NULL, -- 1 if a notice withdrew the latest draft.
    enacted INTEGER NOT NULL, -- 1 if it has a final text or an amendment.
    in_force_from TEXT, -- The effective day, or the day of publication for a text that needs none.
    digest TEXT NOT NULL -- A hash of the row and its events, so that an unchanged rule is not written.
);
CREATE INDEX rule_records_by_subject ON rule_records (subject);

CREATE TABLE rule_events (
    rule_id INTEGER NOT NULL REFERENCES rule_records (id), -- The rule.
    item_id INTEGER NOT NULL REFERENCES items (id), -- The notice that is the evidence.
    kind TEXT NOT NULL CHECK (kind IN ('draft', 'final', 'amendment', 'repeal', 'related')), -- What the notice is.
    day TEXT, -- When it was published, in Beijing.
    role TEXT NOT NULL, -- Its kind, or for a related notice how it is related.
    name TEXT NOT NULL, -- What the notice calls the rule.
    number TEXT, -- The notice's document number.
    deadline TEXT, -- The last day for comments that it states.
    effective_on TEXT, -- The day on which it takes effect.
    part INTEGER, -- Where it holds the rule's articles: 0 for the body, and then each attachment.
    shared INTEGER NOT NULL, -- 1 if it does the same to other rules.
    position INTEGER NOT NULL, -- Its place in the rule's timeline.
    PRIMARY KEY (rule_id, position)
);
CREATE INDEX rule_events_by_item ON rule_events (item_id);
CREATE INDEX rule_events_by_deadline ON rule_events (deadline) WHERE deadline IS NOT NULL;
CREATE INDEX rule_events_by_effect ON rule_events (effective_on) WHERE effective_on IS NOT NULL;

CREATE VIEW rules (
    id, -- The rule's id, which it keeps as notices arrive.
    name, -- Its latest official name.
    issuer, -- The offices that issued it, joined by 、.
    number, -- The final text's document number.
    status, -- As of today in Beijing. One of: open, closed, adopted, in_force, repealed, withdrawn.
    draft_published_on, -- When its first draft was published.
    deadline, -- The last day for comments on its latest draft. OCR's, if the notice gives none.
    published_on, -- When the final text was published.
    effective_on, -- When the final text takes effect.
    repealed_on, -- When a repeal takes effect.
    earlier_names -- JSON list of its other names, latest first.
) AS
SELECT id, name, issuer, number,
       CASE WHEN repealed_on <= date('now', '+8 hours') THEN 'repealed'
            WHEN in_force_from <= date('now', '+8 hours') THEN 'in_force'
            WHEN enacted THEN 'adopted'
            WHEN withdrawn OR EXISTS (
                SELECT 1 FROM docket JOIN docket_changes USING (item_id)
                WHERE docket.item_id = draft_id AND docket.withdrawn AND kind = 'withdrawn'
                  AND date(detected_at, '+8 hours') <= coalesce(scan.deadline, open_until)) THEN 'withdrawn'
            WHEN coalesce(scan.deadline, open_until) >= date('now', '+8 hours') THEN 'open'
            ELSE 'closed' END AS status,
       draft_published_on, coalesce(rule_records.deadline, scan.deadline) AS deadline, published_on, effective_on,
       repealed_on, earlier_names
FROM rule_records LEFT JOIN recognised_versions AS scan
    ON rule_records.deadline IS NULL AND scan.version_id = (SELECT version_id FROM items WHERE items.id = draft_id);
