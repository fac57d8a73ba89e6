"""One folder for each kind of source, from the network to a `PollResult`. Nothing here touches the store."""
