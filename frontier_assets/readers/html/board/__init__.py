"""A page that lists notices."""
