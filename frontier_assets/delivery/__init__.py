"""Records become messages, and messages go to providers. Nothing here touches the store."""
