"""The earlier names of commit.py, until their callers have switched."""

from typing import Any

from newsfold.state.graph import commit as _commit
from newsfold.state.graph.commit import Attachments, Conflict, Edit, Link, Links
from newsfold.state.graph.commit import commit as link

__all__ = ["Attachments", "Change", "Conflict", "Edit", "Link", "Links", "link"]


def Change(density: int, now: int, **more: Any) -> _commit.Change:
    return _commit.Change(now, **more)
