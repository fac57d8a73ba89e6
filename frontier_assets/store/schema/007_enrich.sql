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
