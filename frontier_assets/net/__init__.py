"""The one fetcher, for every address that comes from config or content."""
