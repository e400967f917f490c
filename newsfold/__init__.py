"""Finds the copies, stories, topics and labels in news: `cluster` for a whole collection, `open` for a living one."""

import importlib
from typing import TYPE_CHECKING

__all__ = ["Index", "NewsfoldError", "NotFound", "Rejected", "Result", "Unavailable", "UsageError", "cluster", "open"]

if TYPE_CHECKING:
    from newsfold.api import Index, NewsfoldError, NotFound, Rejected, Result, Unavailable, UsageError, cluster, open
else:

    def __getattr__(name: str) -> object:
        """Loads the API on first use, so that a command imports only what it needs."""
        if name not in __all__:
            raise AttributeError(f"module 'newsfold' has no attribute {name!r}")
        return getattr(importlib.import_module("newsfold.api"), name)

    def __dir__() -> list[str]:
        return __all__
