"""The few helpers for text that everything shares. No network and no database."""
