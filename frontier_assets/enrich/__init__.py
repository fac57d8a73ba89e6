"""Optional extras: English glosses, affiliations and embeddings."""
