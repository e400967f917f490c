"""Checks that the stored clusters follow from the stored edges."""

from collections import defaultdict
from collections.abc import Iterator

from newsfold.state.graph.contents import counted_source
from newsfold.state.graph.records import COPY, HELD, JOINED, LOOSE, REFUSED, REVERSE, Edge
from newsfold.state.verify.findings import Finding, Stored
from newsfold.stream.copies.forest import Forest


def check_edges(stored: Stored) -> Iterator[Finding]:
    edges = {id: node.edges() for id, node in stored.nodes.items()}
    cores = {id for id, own in edges.items() if sum(e.kind == COPY for e in own.values()) + 1 >= stored.density}
    cores |= {id for id, own in edges.items() if any(edge.kind == JOINED for edge in own.values())}
    for id, node in stored.nodes.items():
        if id not in stored.records or stored.records[id].cluster != node.cluster:
            yield Finding("every node is a stored article, in that article's cluster", id)
        if node.anchor is not None and (id in cores or node.anchor not in edges[id]):
            yield Finding("a border point is no core, and its anchor is a neighbour", id)
        for other, edge in edges[id].items():
            if edges.get(other, {}).get(id) != Edge(REVERSE[edge.kind], edge.state, edge.evidence):
                yield Finding("an edge is the same at both ends", id)
                continue
            between_cores = edge.kind in (COPY, JOINED) and id in cores and other in cores
            anchors = node.anchor == other or stored.nodes[other].anchor == id
            if edge.state != REFUSED and (edge.state == HELD) != (between_cores or anchors):
                yield Finding("the held edges are those between cores, and each border point's one", id)
            if edge.kind == COPY and edge.state == LOOSE and other in cores and node.anchor is None:
                yield Finding("a copy of a core is in a cluster", id)
    for id, record in stored.records.items():
        border = id in stored.nodes and stored.nodes[id].anchor is not None
        core = id in cores and any(edge.state != REFUSED for edge in edges[id].values())
        if record.role != ("border" if border else "core" if core else "noise"):
            yield Finding("an article's role follows from its edges", id)


def check_clusters(stored: Stored) -> Iterator[Finding]:
    forest, records = Forest(), stored.records
    for id, node in stored.nodes.items():
        for other, edge in node.edges().items():
            if edge.state == HELD:
                forest.join(id, other)
                if id in records and other in records and records[id].cluster != records[other].cluster:
                    yield Finding("a held edge stays within a cluster", id)
    members = defaultdict(list)
    for id, record in records.items():
        members[record.cluster].append(id)
    for cluster_id in stored.summaries.keys() ^ {id for id, ids in members.items() if len(ids) > 1}:
        yield Finding("just the clusters of two or more have a summary", cluster_id)
    for cluster_id, summary in stored.summaries.items():
        if not (ids := members.get(cluster_id)):
            continue
        if len(set(map(forest.root, ids))) > 1:
            yield Finding("a cluster is connected", cluster_id)
        if not all(records[id].stored_cluster for id in ids):
            yield Finding("the members of a cluster of two or more store its id", cluster_id)
        if len({records[id].story for id in ids}) > 1:
            yield Finding("copies share one story", cluster_id)
        shown = min(ids, key=lambda id: (records[id].role == "border", records[id].sequence))
        original = min(ids, key=lambda id: (records[id].content.dated, records[id].sequence))
        sources = len({_source(stored, id) for id in ids} - {""})
        if (summary.size, summary.sources, summary.shown, summary.original) != (len(ids), sources, shown, original):
            yield Finding("a summary follows from the cluster's members", cluster_id)


def _source(stored: Stored, id: str) -> str:
    content = stored.records[id].content
    return counted_source(content) if stored.folds_sources else content.source
