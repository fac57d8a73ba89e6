CREATE TABLE outbox (
    id INTEGER PRIMARY KEY, -- The order of queueing.
    message_id TEXT NOT NULL, -- The digest or alert; it has one row for each channel.
    channel TEXT NOT NULL CHECK (channel IN ('email', 'telegram')), -- Where it goes.
    kind TEXT NOT NULL CHECK (kind IN ('digest', 'alert')), -- What it is.
    subject TEXT NOT NULL, -- Its subject line.
    created_at TEXT NOT NULL, -- When it was frozen.
    state TEXT NOT NULL DEFAULT 'pending' -- `sending` while a provider may have it; `cancelled` if it was given up.
        CHECK (state IN ('pending', 'sending', 'sent', 'cancelled')),
    attempts INTEGER NOT NULL DEFAULT 0, -- How often a provider has been called.
    attempt TEXT, -- JSON: the provider, addresses and time of the last attempt.
    error TEXT, -- Why the last attempt failed.
    retry_at TEXT, -- When the sensor next asks for a try.
    not_before TEXT, -- The provider asked not to be called before this.
    sent_at TEXT, -- When it was known to be accepted.
    receipt TEXT, -- The provider's id for it, or its file.
    size INTEGER NOT NULL, -- Bytes in the body.
    body BLOB, -- The whole message as compressed JSON. Dropped once it is sent or cancelled.
    UNIQUE (message_id, channel),
    CHECK ((body IS NOT NULL) = (state IN ('pending', 'sending')))
);
CREATE INDEX outbox_open ON outbox (id) WHERE body IS NOT NULL;
