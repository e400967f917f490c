"""Reads records and nodes, in bulk."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from newsfold.state.graph.records import Node, Record, decode_node, decode_record
from newsfold.state.namespace import Namespace
from newsfold.state.scripts import chunks

T = TypeVar("T")


def read_records(namespace: Namespace, ids: Sequence[str]) -> dict[str, Record]:
    """Those of the articles that exist."""
    return _read(namespace, "articles", ids, decode_record)


def read_nodes(namespace: Namespace, ids: Sequence[str]) -> dict[str, Node]:
    """Those of the articles that have links."""
    return _read(namespace, "nodes", ids, decode_node)


def walk_cluster(namespace: Namespace, start: str) -> Iterator[tuple[str, Node]]:
    """The nodes of an article's cluster, nearest first."""
    seen, frontier = {start}, [start]
    while frontier:
        nodes = read_nodes(namespace, frontier)
        yield from nodes.items()
        held = (other for node in nodes.values() for other, edge in node.edges().items() if edge.state == "h")
        frontier = [other for other in dict.fromkeys(held) if other not in seen]
        seen.update(frontier)


def read_retractions(namespace: Namespace, ids: Sequence[str]) -> tuple[int, dict[str, int]]:
    """How many corrections have been made, and when editors deleted any of these articles."""
    count = int(namespace.client.hget(namespace.key("meta"), "corrections") or 0)
    if not count:
        return 0, {}
    times = [at for some in chunks(ids) for at in namespace.client.hmget(namespace.key("corrections"), some)]
    return count, {id: int(at) for id, at in zip(ids, times, strict=True) if at is not None}


def _read(namespace: Namespace, key: str, ids: Sequence[str], decode: Callable[[bytes], T]) -> dict[str, T]:
    return {
        id: decode(packed)
        for some in chunks(ids)
        for id, packed in zip(some, namespace.client.hmget(namespace.key(key), some), strict=True)
        if packed
    }
