"""A page that holds one notice."""
