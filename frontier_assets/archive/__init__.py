"""Questions put to the store: search, sql, export, show, diff, use, review and people."""
