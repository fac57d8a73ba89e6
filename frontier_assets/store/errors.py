"""Failures of the store that a caller may want to tell apart."""

from frontier_assets.model import StoreError


class NoStoreError(StoreError):
    """Nothing has been collected yet."""


class UnfinishedRestoreError(StoreError):
    """The store holds only part of a backup."""


class TooLargeError(StoreError):
    """The rows asked for do not fit in one reply."""
