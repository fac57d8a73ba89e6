"""Papers announced on arXiv."""
