"""Search by words and by meaning. The word index itself is in `store.search`."""
