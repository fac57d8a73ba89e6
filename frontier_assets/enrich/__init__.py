"""Optional extras: glosses, affiliations and embeddings. Nothing here touches the store."""
