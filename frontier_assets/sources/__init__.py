"""One folder for each kind of source, from the network to readings. Nothing here touches the store."""
