"""What commands and the expiry job ask of stories. It loads no array library."""

from collections.abc import Sequence

from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script

LOG_FILES = ("clock.lua", "stories/log.lua")

_EXPIRE = Script(*LOG_FILES, "stories/expire.lua")


def story_terms(namespace: Namespace, ids: Sequence[str]) -> list[list[str]]:
    """Each story's top terms. A story of one article has none: its headline says more."""
    found = namespace.client.hmget(namespace.key("stories:terms"), ids) if ids else []
    return [(terms or b"").decode().split() for terms in found]


def expire_stories(namespace: Namespace, before: int) -> bool:
    """Take one bounded step in removing what arrived before `before`, and say whether more remains."""
    return bool(namespace.run(_EXPIRE, [before]))
