"""How the readers of file formats give up."""


class UnreadableError(Exception):
    """A file has no text that can be trusted. The message completes "it is …"."""
