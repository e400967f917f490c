"""The chain of links by which two articles are in one cluster."""

import msgspec

from newsfold.state.graph.read import walk_cluster
from newsfold.state.graph.records import Edge
from newsfold.state.namespace import Namespace
from newsfold.state.queries.articles import headlines
from newsfold.stream.copies.evidence import Evidence, describe
from newsfold.stream.errors import NotFound

MOST_VISITED = 20_000
RELATIONS = {"c": "copy", "u": "abridges", "d": "abridged_by"}


class Step(msgspec.Struct):
    """The first article's `relation` to the second: `copy`, `abridges`, `abridged_by` or `apart`."""

    first_id: str
    first_title: str
    second_id: str
    second_title: str
    relation: str
    evidence: Evidence


def linking_path(namespace: Namespace, start: str, end: str) -> list[Step]:
    """A shortest path, with the evidence as it stood when each link was made. Empty if there is none."""
    came_by: dict[str, tuple[str, Edge] | None] = {start: None}
    for visited, (id, node) in enumerate(walk_cluster(namespace, start)):
        if end in came_by:
            break
        if visited == MOST_VISITED:
            raise NotFound(f"they are in one cluster, but no path joins them within {MOST_VISITED:,} of its members")
        for other, edge in node.edges().items():
            if edge.state == "h":
                came_by.setdefault(other, (id, edge))
    hops: list[tuple[str, Edge, str]] = []
    while hop := came_by.get(end):
        hops.insert(0, (*hop, end))
        end = hop[0]
    titles = {found.id: found.title for found in headlines(namespace, [start, *(b for _, _, b in hops)])}
    return [
        Step(a, titles.get(a, ""), b, titles.get(b, ""), RELATIONS[edge.kind], describe(edge.evidence))
        for a, edge, b in hops
    ]
