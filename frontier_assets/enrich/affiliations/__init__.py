"""The institutions behind a paper."""
