"""The chain of links by which two articles are in one cluster."""

from itertools import islice

import msgspec

from newsfold.state.graph.read import walk_cluster
from newsfold.state.graph.records import ABRIDGED_BY, ABRIDGES, COPY, HELD, JOINED, Edge
from newsfold.state.namespace import Namespace
from newsfold.state.queries.articles import headlines
from newsfold.stream.copies.evidence import Evidence, describe
from newsfold.stream.copies.relations import Relation

MOST_VISITED = 1_000  # A large cluster is a long, thin chain, in which each few members cost a round trip.
RELATIONS = {COPY: Relation.COPY, ABRIDGES: Relation.ABRIDGES, ABRIDGED_BY: Relation.ABRIDGED_BY, JOINED: Relation.COPY}


class Step(msgspec.Struct):
    """The first article's `relation` to the second: `copy`, `abridges`, `abridged_by` or `apart`."""

    first_id: str
    first_title: str
    second_id: str
    second_title: str
    relation: str
    evidence: Evidence

    def reversed(self) -> "Step":
        relation = Relation[self.relation.upper()].reverse.word
        return Step(self.second_id, self.second_title, self.first_id, self.first_title, relation, self.evidence)


def linking_path(namespace: Namespace, start: str, end: str) -> list[Step]:
    """A shortest path, with the evidence as it stood when each link was made. Empty if none is near."""
    came_by: dict[str, tuple[str, Edge] | None] = {start: None}
    for id, node in islice(walk_cluster(namespace, start), MOST_VISITED):
        for other, edge in sorted(node.edges().items()):
            if edge.state == HELD:
                came_by.setdefault(other, (id, edge))
        if end in came_by:
            break
    hops: list[tuple[str, Edge, str]] = []
    while hop := came_by.get(end):
        hops.insert(0, (*hop, end))
        end = hop[0]
    titles = {found.id: found.title for found in headlines(namespace, [start, *(b for _, _, b in hops)])}
    return [
        Step(a, titles.get(a, ""), b, titles.get(b, ""), RELATIONS[edge.kind].word, describe(edge.evidence))
        for a, edge, b in hops
    ]
