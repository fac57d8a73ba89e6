"""The tables that ingestion writes. Functions read rows or return statements."""
