"""Regulators' web pages."""
