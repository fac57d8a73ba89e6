CREATE TABLE board_history (
    source TEXT NOT NULL, -- The source's name in the config.
    url_key TEXT NOT NULL, -- SHA-256 of the board's configured address, as in `feeds`.
    covered_from TEXT, -- The earliest day from which its notices are all stored.
    list_ends INTEGER NOT NULL, -- 1 if its list holds nothing older.
    queued INTEGER NOT NULL, -- 1 while later runs are to read more of it.
    progress TEXT NOT NULL, -- JSON: the day asked for, the page to resume at, and the rows that could not be read.
    PRIMARY KEY (source, url_key)
) WITHOUT ROWID;
CREATE INDEX board_history_queued ON board_history (queued);

CREATE INDEX notices_by_key ON notices (json_extract(watch, '$.key'));
CREATE INDEX notices_by_url ON notices (json_extract(watch, '$.url'));
CREATE INDEX notices_by_day ON notices (json_extract(watch, '$.published'));
DROP INDEX notices_by_source;
CREATE INDEX notices_by_last_activity ON notices (
    source,
    max(coalesce(read_until, ''), coalesce(json_extract(watch, '$.published'), 'undated'),
        coalesce(json_extract(watch, '$.recheck_on'), ''))
);
