-- A queued entry's dedupe key is a field of its own, and no longer part of its details.
UPDATE raw_rows SET payload = json_set(payload, '$.entries', json((
    SELECT json_group_array(json_set(
        value, '$.dedupe_key', json_extract(value, '$.details.seen_key'), '$.details', json('{}')
    ))
    FROM json_each(payload, '$.entries')
)))
WHERE json_extract(payload, '$.entries[0].details.seen_key') IS NOT NULL;
