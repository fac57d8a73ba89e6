"""The daily mail: its sections, its heartbeat and its templates."""
