"""How much is stored."""

from typing import NamedTuple

from newsfold.state.connection import primaries
from newsfold.state.namespace import Namespace

MEGABYTE = 1 << 20


class Memory(NamedTuple):
    """In bytes, over all primaries, whichever namespace or other program uses them."""

    used: int
    limit: int  # 0: none.


def memory(namespace: Namespace) -> Memory:
    reports = [server.info("memory") for server in primaries(namespace.client)]
    return Memory(sum(report["used_memory"] for report in reports), sum(report["maxmemory"] for report in reports))


def article_count(namespace: Namespace) -> int:
    return int(namespace.client.hlen(namespace.key("articles")))
