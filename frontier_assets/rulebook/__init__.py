"""Links the notices that are about one rule."""
