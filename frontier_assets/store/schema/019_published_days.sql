-- SQLite knows no time zones, so `store/published.py` corrects the rows for which this is a day out.
UPDATE items SET published_on = date(coalesce(iif(kind = 'notice', date(published_at, '+8 hours'), published_at), first_seen))
WHERE id > ?1 AND id <= ?2 AND published_on IS NULL;

-- Filters are answered from these alone.
DROP INDEX items_by_version;
DROP INDEX items_by_source;
CREATE INDEX items_by_version ON items (version_id, source, tier, category, published_on);
CREATE INDEX items_by_source ON items (source, tier, category, published_on, version_id);
