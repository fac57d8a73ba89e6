"""Regulators' notices: `crawl` reads them, `detect` decides what changed, and `alert` says so."""
