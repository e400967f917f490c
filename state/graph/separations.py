"""An editor's word that two articles are not copies. Link refuses every later merge that would join them."""

import msgspec
from msgspec.structs import replace

from newsfold.state.graph.link import Change, link
from newsfold.state.graph.read import read_records, walk_cluster
from newsfold.state.layout import existing_layout
from newsfold.state.namespace import Namespace
from newsfold.stream.copies.forest import Forest
from newsfold.stream.corrections import Correction


def separate_now(namespace: Namespace, a: str, b: str, now: int, *, undo: bool = False) -> None:
    ids = sorted((a, b))
    last = int(namespace.client.hget(namespace.key("corrections"), b"\xff".join(map(str.encode, ids))) or 0)
    blank = Change(existing_layout(namespace).density, now)
    apply_separation(namespace, Correction("undo" if undo else "separate", ids, max(now, last + 1)), blank)


def apply_separation(namespace: Namespace, correction: Correction, blank: Change) -> None:
    """Record a `separate` or an `undo`, and bring the clusters in line with whichever came last."""
    a, b = correction.ids
    link(namespace, replace(blank, corrections=[correction]))
    if b not in separated_from(namespace, a):
        around = [id for start in (a, b) for id, _ in walk_cluster(namespace, start)]
        link(namespace, replace(blank, retries=around))
    # Another round is needed when a border point finds a second way in.
    while b in separated_from(namespace, a) and _together(namespace, a, b):
        link(namespace, replace(blank, cuts=_weakest_cut(namespace, a, b)))


def separated_from(namespace: Namespace, id: str) -> set[str]:
    packed = namespace.client.hget(namespace.key("apart"), id)
    return set(msgspec.msgpack.decode(packed)) if packed else set()


def _together(namespace: Namespace, a: str, b: str) -> bool:
    records = read_records(namespace, [a, b])
    return len(records) == 2 and records[a].cluster == records[b].cluster


def _weakest_cut(namespace: Namespace, a: str, b: str) -> list[tuple[str, str]]:
    """Rebuild the cluster from its strongest edges down, and leave out those that would join a to b."""
    edges = [
        (edge.evidence[0], id, other)
        for id, node in walk_cluster(namespace, a)
        for other, edge in node.edges().items()
        if edge.state == "h" and id < other
    ]
    forest, cut = Forest(), []
    for _, u, v in sorted(edges, reverse=True):
        if {forest.root(u), forest.root(v)} == {forest.root(a), forest.root(b)}:
            cut.append((u, v))
        else:
            forest.join(u, v)
    return cut
