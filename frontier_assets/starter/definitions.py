"""What `dg dev` loads."""

from frontier_assets.definitions import defs

__all__ = ["defs"]
