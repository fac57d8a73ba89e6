"""The path of every entry into the store: collect, normalize, version, classify."""
