"""Connections, the writer's lock, the schema, items and the search index. A subject's own SQL is in its folder."""
