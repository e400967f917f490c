"""Where stories are kept, their top terms, and their expiry. It loads no array library."""

from collections.abc import Mapping, Sequence
from itertools import chain

from newsfold.state.layout import stored_layout
from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script

LOG_FILES = ("clock.lua", "stories/log.lua")

_EXPIRE_LOG = Script(*LOG_FILES, "stories/expire_log.lua")
_EXPIRE_TERMS = Script("stories/expire_terms.lua")
_SET_TERMS = Script("stories/set_terms.lua")
_EMPTY, _DONE, _MORE = range(3)


def log_prefix(namespace: Namespace) -> str:
    """Of the log and the frequencies. They are large, so they are on a shard, unless format 1 made the namespace."""
    layout = stored_layout(namespace)
    return layout.shards[-1] if layout and layout.made_in > 1 else namespace.prefix


def story_terms(namespace: Namespace, ids: Sequence[str]) -> list[list[str]]:
    """Each story's top terms. A story of one article may have none: its headline says more."""
    found = namespace.client.hmget(namespace.key("stories:terms"), ids) if ids else []
    return [(terms or b"").decode().split() for terms in found]


def set_story_terms(namespace: Namespace, terms: Mapping[str, str], now: int) -> None:
    """Note that these stories were joined. An empty string keeps a story's terms."""
    if terms:
        namespace.run(_SET_TERMS, [now, *chain(*terms.items())])


def expire_stories(namespace: Namespace, before: int) -> bool:
    """Take one bounded step in removing what arrived before `before`, and say whether more remains."""
    log = _EXPIRE_LOG(namespace.client, log_prefix(namespace), [before])
    return bool(namespace.run(_EXPIRE_TERMS, [before, int(log == _EMPTY)])) or log == _MORE
