"""Decides what changed in a tracked notice."""
