"""Pure readers of pages, feeds and documents. No I/O and no clock."""
