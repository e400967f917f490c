"""How much is stored."""

from typing import NamedTuple

from newsfold.state.connection import RedisFull
from newsfold.state.namespace import Namespace
from newsfold.state.server_info import reported

MEGABYTE = 1 << 20


class Memory(NamedTuple):
    """In bytes, over all primaries, whichever namespace or other program uses them."""

    used: int
    limit: int  # 0: none.


def memory(namespace: Namespace) -> Memory:
    used, limits = reported(namespace.client, "memory", "used_memory", "maxmemory")
    return Memory(sum(used), sum(limits))


def article_count(namespace: Namespace) -> int:
    return int(namespace.client.hlen(namespace.key("articles")))


def refuse_past(namespace: Namespace, megabytes: int | None) -> None:
    if megabytes and (used := memory(namespace).used) > megabytes * MEGABYTE:
        raise RedisFull(f"Redis uses {used / MEGABYTE:.0f} MB, more than --max-memory {megabytes}")
