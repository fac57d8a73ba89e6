"""All SQL, the migrations and the writer lock. Functions read rows or return statements; callers apply them."""
