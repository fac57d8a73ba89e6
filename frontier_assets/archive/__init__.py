"""The work behind the commands search, sql, export, show, diff, read, use, review and people."""
