"""The outbox, and the providers that messages go to."""
