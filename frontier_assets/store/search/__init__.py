"""The word index, and the queries that it answers."""
