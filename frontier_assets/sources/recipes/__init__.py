"""Pages and APIs that the config describes."""
