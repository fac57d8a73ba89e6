"""Setting up and looking after a project: init, add, capture and doctor."""
