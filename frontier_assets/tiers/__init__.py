"""Where an item goes: keywords, the roster and ranking. No network and no database."""
