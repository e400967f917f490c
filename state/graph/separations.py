"""An editor's word that two articles are not copies. The commit refuses every later merge that would join them."""

from newsfold.state.graph.commit import Change, commit
from newsfold.state.graph.read import clusters_of, walk_cluster
from newsfold.state.graph.records import HELD, JOINED
from newsfold.state.graph.standing import separated_from
from newsfold.state.namespace import Namespace
from newsfold.stream.copies.forest import Forest


def uphold_separation(namespace: Namespace, a: str, b: str, *, now: int) -> None:
    """Bring the clusters in line with whether these two are now separated."""
    if b not in separated_from(namespace, a):
        commit(namespace, Change(now, retries=[id for start in (a, b) for id, _ in walk_cluster(namespace, start)]))
    # Another round is needed when a border point finds a second way in.
    while b in separated_from(namespace, a) and _together(namespace, a, b):
        commit(namespace, Change(now, cuts=_weakest_cut(namespace, a, b)))


def _together(namespace: Namespace, a: str, b: str) -> bool:
    clusters = clusters_of(namespace, [a, b])
    return a in clusters and clusters[a] == clusters.get(b)


def _weakest_cut(namespace: Namespace, a: str, b: str) -> list[tuple[str, str]]:
    """Rebuild the cluster from its strongest edges down, and leave out those that would join a to b."""
    edges = [
        (edge.kind == JOINED, edge.evidence[:1], id, other)
        for id, node in walk_cluster(namespace, a)
        for other, edge in node.edges().items()
        if edge.state == HELD and id < other
    ]
    forest, cut = Forest(), []
    for *_, u, v in sorted(edges, reverse=True):
        if {forest.root(u), forest.root(v)} == {forest.root(a), forest.root(b)}:
            cut.append((u, v))
        else:
            forest.join(u, v)
    return cut
