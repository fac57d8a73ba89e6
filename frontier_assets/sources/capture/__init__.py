"""Links that the analyst pasted into a file."""
