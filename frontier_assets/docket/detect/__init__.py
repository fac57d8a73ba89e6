"""Decides what changed in a watched notice, and whether that may interrupt the reader."""
