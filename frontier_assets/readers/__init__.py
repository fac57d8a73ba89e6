"""Bytes in, records out. No network and no database."""
