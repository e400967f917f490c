"""What a namespace records of itself: its format version, its shards and its settings."""

import itertools
from collections.abc import Mapping

import msgspec
from redis import RedisCluster
from xxhash import xxh3_64_hexdigest

from newsfold.state.connection import primaries
from newsfold.state.namespace import Namespace
from newsfold.state.scripts import PAGE
from newsfold.state.server_info import refuse_eviction
from newsfold.stream.errors import NewsfoldError, UsageError

FORMAT = 2
SHARDS_PER_PRIMARY = 4  # Leaves room to add primaries later.


Value = str | int | float | None


class Version(msgspec.Struct):
    format: int


class Layout(Version):
    shards: list[str]  # Key prefixes.
    settings: dict[str, Value]  # Fixed, as they shape what is stored.
    made_in: int = 1  # The format that it was made in, which decides its bucket keys.
    remembered: dict[str, Value] = {}  # As last given. Of a file, its digest.

    @property
    def density(self) -> int:
        return msgspec.convert(self.settings["min_pts"], int)


def stored_layout(namespace: Namespace) -> Layout | None:
    packed = namespace.client.hget(namespace.key("meta"), "layout")
    if not packed:
        return None
    if (found := msgspec.json.decode(packed, type=Version).format) > FORMAT:
        raise NewsfoldError(
            f"namespace {namespace.name} is in format {found}, and this newsfold reads up to {FORMAT}: upgrade it"
        )
    return msgspec.json.decode(packed, type=Layout)


def existing_layout(namespace: Namespace) -> Layout:
    if layout := stored_layout(namespace):
        return layout
    raise NewsfoldError(f"nothing is stored in namespace {namespace.name}: check --redis, --state and --namespace")


def ensure_layout(
    namespace: Namespace,
    settings: Mapping[str, Value],
    shards: int | None = None,
    remembered: Mapping[str, Value | bytes] = {},
) -> Layout:
    """Make the namespace, or check that it was made with these settings. One that it has no value for is taken up.

    Then record `remembered`, files by their content, and with them the present format, which earlier releases refuse.
    """
    refuse_eviction(namespace.client)
    stored = stored_layout(namespace) or _make(namespace, settings, shards)
    _refuse_other_settings(namespace, stored, {**settings, "shards": shards or len(stored.shards)})
    files = {f"file:{name}": value for name, value in remembered.items() if isinstance(value, bytes)}
    values = {name: xxh3_64_hexdigest(v) if isinstance(v, bytes) else v for name, v in remembered.items()}
    layout = Layout(FORMAT, stored.shards, {**stored.settings, **settings}, stored.made_in, stored.remembered | values)
    if layout != stored:
        namespace.set_meta(files | {"layout": msgspec.json.encode(layout)})
    return layout


def remembered_file(namespace: Namespace, name: str) -> bytes:
    content: bytes = namespace.client.hget(namespace.key("meta"), f"file:{name}") or b""
    return content


def drop(namespace: Namespace) -> int:
    """Remove every key of the namespace, and count them."""
    removed = 0
    for server in primaries(namespace.client):
        for key in server.scan_iter(f"newsfold:{{{namespace.name}[:}}]*", count=PAGE):
            removed += namespace.client.unlink(key)
    return removed


def _make(namespace: Namespace, settings: Mapping[str, Value], shards: int | None) -> Layout:
    """Of two that make it at once, both get the first one's."""
    wanted = Layout(FORMAT, _place_shards(namespace, shards), dict(settings), FORMAT)
    namespace.client.hsetnx(namespace.key("meta"), "layout", msgspec.json.encode(wanted))
    return existing_layout(namespace)


def _refuse_other_settings(namespace: Namespace, layout: Layout, settings: Mapping[str, Value]) -> None:
    stored = layout.settings | {"shards": len(layout.shards)}
    for name, value in settings.items():
        if stored.get(name) not in (None, value):
            flag = "--" + name.replace("_", "-")
            raise UsageError(
                f"namespace {namespace.name} was made with {flag} {stored[name]}, not {value}: "
                f"pass {flag} {stored[name]}, or rebuild in another --namespace"
            )


def _place_shards(namespace: Namespace, count: int | None) -> list[str]:
    """On a cluster, deal the shards out to the primaries that do not hold the namespace's own slot."""
    client = namespace.client
    prefixes = (f"newsfold:{{{namespace.name}:{number}}}:" for number in itertools.count())
    if not isinstance(client, RedisCluster):
        return list(itertools.islice(prefixes, count or 1))

    def holder(key: str) -> str:
        return str(client.get_node_from_key(key).name)

    holders = sorted({nodes[0].name for nodes in client.nodes_manager.slots_cache.values()})
    others = [name for name in holders if name != holder(namespace.prefix)] or holders
    turns = itertools.islice(itertools.cycle(others), count or SHARDS_PER_PRIMARY * len(others))
    return [next(prefix for prefix in prefixes if holder(prefix) == name) for name in turns]
