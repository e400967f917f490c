"""Reads records and nodes, in bulk."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import msgspec

from newsfold.state.graph.records import HELD, Node, Record, Summary, decode_node, decode_record, decode_summary
from newsfold.state.index.sketches import Sketch, SketchStore
from newsfold.state.layout import stored_layout
from newsfold.state.namespace import Namespace
from newsfold.state.scripts import Script, chunks
from newsfold.stream.corrections import Correction

KNOWN = Script("bulk.lua", "graph/lua/known.lua", writes=False)


class Known(NamedTuple):
    """What the namespace holds about a batch's ids."""

    records: dict[str, Record]  # Without titles.
    deletions: dict[str, Correction]
    corrections_made: int


def read_records(namespace: Namespace, ids: Sequence[str], *, titles: bool = True) -> dict[str, Record]:
    """Those of the articles that exist. Titles and URLs take more round trips; without `titles` they may be empty."""
    records = namespace.read("articles", ids, decode_record)
    if titles and (untitled := _add_titles(namespace, records)):
        # Their texts were replaced just now, unless their shard has rolled back and is yet to be refilled.
        newer = namespace.read("articles", untitled, decode_record)
        _add_titles(namespace, newer)
        for id in set(untitled).difference(newer):
            del records[id]
        records |= newer
    return records


def clusters_of(namespace: Namespace, ids: Sequence[str]) -> dict[str, str]:
    """The cluster of each of the articles that exist."""
    return namespace.read("cluster", ids, bytes.decode)


def read_summaries(namespace: Namespace, clusters: Sequence[str]) -> dict[str, Summary]:
    """Those of the clusters that have two members or more."""
    return namespace.read("clusters", clusters, decode_summary)


def read_sketches(namespace: Namespace, refs: Collection[bytes]) -> dict[bytes, Sketch]:
    layout = stored_layout(namespace) if refs else None
    return SketchStore(namespace, layout.shards).fetch(refs) if layout else {}


def read_nodes(namespace: Namespace, ids: Sequence[str]) -> dict[str, Node]:
    """Those of the articles that have links."""
    return namespace.read("nodes", ids, decode_node)


def read_known(namespace: Namespace, ids: Sequence[str]) -> Known:
    replies = [namespace.run(KNOWN, [msgspec.msgpack.encode(some)]) for some in list(chunks(ids)) or [[]]]
    records = {id.decode(): decode_record(packed) for _, found, _ in replies for id, packed in found}
    deletions = {
        id.decode(): Correction(
            "delete", [id.decode()], int(at), offsets=offsets and dict(msgspec.msgpack.decode(offsets))
        )
        for _, _, found in replies
        for id, at, offsets in found
    }
    return Known(records, deletions, int(replies[0][0] or 0))


def corrections_made(namespace: Namespace) -> int:
    """A change that rests on the corrections names this count, and is refused if it has moved on."""
    return int(namespace.client.hget(namespace.key("meta"), "corrections") or 0)


def walk_cluster(namespace: Namespace, start: str) -> Iterator[tuple[str, Node]]:
    """The nodes of an article's cluster, nearest first."""
    seen, frontier = {start}, [start]
    while frontier:
        nodes = read_nodes(namespace, frontier)
        yield from nodes.items()
        held = (other for node in nodes.values() for other, edge in node.edges().items() if edge.state == HELD)
        frontier = [other for other in dict.fromkeys(held) if other not in seen]
        seen.update(frontier)


def _add_titles(namespace: Namespace, records: dict[str, Record]) -> list[str]:
    """Returns the ids whose sketches are missing."""
    wanted = {bytes.fromhex(record.content.ref): id for id, record in records.items() if record.content.url_hash}
    for ref, sketch in read_sketches(namespace, wanted).items():
        content = records[wanted.pop(ref)].content
        content.title, content.url = sketch.title, sketch.url
    return list(wanted.values())
