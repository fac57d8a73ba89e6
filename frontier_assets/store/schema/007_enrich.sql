CREATE TABLE llm_spend (
    id TEXT NOT NULL UNIQUE, -- Names one spell of asking the language model, or one batch.
    day TEXT NOT NULL, -- The local date whose token cap it counts against.
    started_at TEXT NOT NULL, -- When its run began.
    purpose TEXT NOT NULL CHECK (purpose IN ('digest', 'alert', 'history', 'recipe')), -- What the answers were for.
    tokens INTEGER NOT NULL, -- Input and output tokens; until it is settled, the most that it could take.
    settled INTEGER NOT NULL DEFAULT 0, -- 0 for a batch that is still out, or after a crash.
    problem TEXT, -- What went wrong, with secrets masked.
    batch_id TEXT, -- The service's id for the batch, once known.
    follows_batch TEXT -- The account's newest batch before this one, by which a lost id is found again.
);
CREATE INDEX llm_spend_by_day ON llm_spend (day);
CREATE INDEX llm_spend_open_batch ON llm_spend (id) WHERE purpose = 'history' AND NOT settled;

CREATE TABLE llm_answers (
    key TEXT PRIMARY KEY, -- SHA-256 of the prompt, with its source text.
    purpose TEXT NOT NULL, -- What it was last used for.
    used_at TEXT NOT NULL, -- When that was.
    answer TEXT, -- JSON: the checked answer.
    problem TEXT, -- Why the last try gave no answer.
    tries INTEGER NOT NULL, -- Paid tries that gave no answer; at 2 it is given up.
    in_batch INTEGER NOT NULL -- 1 while it waits in a batch.
);
CREATE INDEX llm_answers_in_batch ON llm_answers (key) WHERE in_batch;
CREATE INDEX llm_answers_of_recipes ON llm_answers (used_at) WHERE purpose = 'recipe';

CREATE TABLE unglossed (
    version_id INTEGER PRIMARY KEY REFERENCES item_versions (id) -- A version that the model would not gloss.
);
CREATE INDEX items_to_gloss ON items (tier = 'archive', id DESC)
    WHERE kind NOT IN ('paper', 'capture') AND suggested_category IS NULL AND title GLOB '*[一-鿿]*';

-- The who's-who is made of views, so that it always follows the papers' current placement.
CREATE INDEX items_by_a_lab ON items (id) WHERE kind = 'paper' AND rule GLOB 'lab_*';

CREATE VIEW lab_papers (
    item_id, -- A paper that is a roster lab's own.
    lab, -- The lab's name in the roster.
    rule, -- The kind of evidence that it is the lab's.
    day, -- When it was submitted, as a UTC date.
    title, -- Its title.
    url, -- Its link.
    version_id -- Its current version.
) AS SELECT id, words ->> 0, rule, substr(coalesce(published_at, first_seen), 1, 10), title, url, version_id
FROM items WHERE kind = 'paper' AND rule GLOB 'lab_*';

CREATE VIEW authorships (
    name, -- An author as signed, who may be a team.
    lab, -- The lab whose paper they signed.
    item_id, -- The paper.
    day -- When it was submitted.
) AS SELECT DISTINCT author.value, lab, lab_papers.item_id, day
FROM lab_papers JOIN item_versions ON item_versions.id = version_id, json_each(details, '$.authors') AS author;

CREATE VIEW people (
    name, -- An author as signed, who may be a team. One name at two labs is two rows.
    lab, -- The lab that they publish with, which need not employ them.
    papers, -- How many of its papers they signed.
    first_seen, -- The date of the first.
    last_seen, -- The date of the latest.
    item_ids -- JSON list of those papers.
) AS SELECT name, lab, count(*), min(day), max(day), json_group_array(item_id)
FROM authorships GROUP BY lab, name COLLATE NOCASE;
