"""Finds an article's candidates in the index, and verifies each against its sketch."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.state.graph.link import Link, Links
from newsfold.state.graph.read import read_nodes, read_records
from newsfold.state.index.buckets import Buckets, Positions, Refs
from newsfold.state.index.sketches import Sketch, SketchStore
from newsfold.state.namespace import Namespace
from newsfold.state.partitions import Span
from newsfold.stream.copies.forest import Forest
from newsfold.stream.copies.similarity import APART, COPY, FIRST_ABRIDGES, SECOND_ABRIDGES, Similarity

EDGE_KINDS = {COPY: "c", FIRST_ABRIDGES: "u", SECOND_ABRIDGES: "d"}
MEND_REACH = 8  # How many of the survivors before it each one is compared with.

Sketches = dict[bytes, Sketch]


class Candidates(NamedTuple):
    sketches: Sketches  # The articles, then their candidates.
    pairs: NDArray[np.int64]  # (pairs, 2) positions in `sketches`.


class Matcher:
    def __init__(self, namespace: Namespace, shards: Sequence[str], similarity: Similarity) -> None:
        self._namespace = namespace
        self._similarity = similarity
        self.sketches = SketchStore(namespace, shards)
        self._buckets = Buckets(namespace, shards, similarity.depth)

    def index(self, sketches: Sketches, spans: Sequence[Span], now: int, leaving: Collection[bytes]) -> Candidates:
        if not self._similarity.repeatable:  # An earlier try at this batch may have joined other buckets.
            self._buckets.leave(self.sketches.fetch(sketches))
        # Sketches first, so that whoever meets one of these in a bucket can fetch it.
        self.sketches.store(sketches, spans, now)
        return self._gather(sketches, *self._buckets.meet(sketches, spans), leaving)

    def look(self, sketches: Sketches) -> Candidates:
        """The candidates that `index` would find, with nothing stored."""
        return self._gather(sketches, *self._buckets.peek(sketches), ())

    def unindex(self, sketches: Sketches) -> None:
        self._buckets.leave(sketches)
        self.sketches.forget(sketches)
        self._buckets.meet(self.sketches.fetch(sketches))  # Any that another writer has stored again meanwhile.

    def verify(self, candidates: Candidates) -> list[Links]:
        """The edges among the candidates. A bucket hit alone never links."""
        if not len(candidates.pairs):
            return []
        refs, sketches = list(candidates.sketches), list(candidates.sketches.values())
        kinds, evidence = self._similarity.judge([sketch.body for sketch in sketches], candidates.pairs)
        linked = kinds != APART
        found: defaultdict[int, list[Link]] = defaultdict(list)
        for (a, b), kind, proof in zip(
            candidates.pairs[linked].tolist(), kinds[linked].tolist(), _hexes(evidence[linked]), strict=True
        ):
            if sketches[a].id != sketches[b].id:
                found[a].append(Link(sketches[b].id, refs[b].hex(), EDGE_KINDS[kind], proof))
        return [Links(sketches[a].id, refs[a].hex(), links) for a, links in found.items()]

    def mend(self, leaving: Collection[str], density: int) -> list[Links]:
        """Ready the index and the graph for articles to leave.

        Buckets and edges are capped, so a few articles may be all that a large cluster is found by, or held
        together by. Their neighbours take over their places in the buckets, and are compared with each other.
        """
        neighbours = {other for node in read_nodes(self._namespace, list(leaving)).values() for other in node.edges()}
        staying = list(neighbours.difference(leaving))
        clusters = self._clusters(staying)
        found = self.sketches.fetch(clusters)
        survivors = {ref: found[ref] for ref in clusters if ref in found}
        self._buckets.meet(survivors)
        # One that another writer has removed meanwhile would stay in them for good.
        self._buckets.leave({ref: survivors[ref] for ref in survivors.keys() - self._clusters(staying).keys()})
        pairs: list[tuple[int, int]] = []
        for _, group in itertools.groupby(enumerate(survivors), key=lambda item: clusters[item[1]]):
            places = [place for place, _ in group]
            pairs += [
                (a, b) for a in places for b in range(a - 1, max(a - max(MEND_REACH, density), places[0]) - 1, -1)
            ]
        return list(_sparse(self.verify(Candidates(survivors, np.array(pairs, np.int64))), density))

    def _clusters(self, ids: Sequence[str]) -> dict[bytes, str]:
        """Each stored article's cluster, by its ref, with the members of a cluster together."""
        records = sorted(read_records(self._namespace, ids).values(), key=lambda r: (r.cluster, r.sequence))
        return {bytes.fromhex(record.content.ref): record.cluster for record in records}

    def _gather(self, sketches: Sketches, owners: Positions, met: Refs, leaving: Collection[bytes]) -> Candidates:
        distinct, which = np.unique(met, return_inverse=True)
        refs: list[bytes] = distinct.view("V8").tolist()
        known = sketches | self.sketches.fetch([ref for ref in refs if ref not in sketches and ref not in leaving])
        places = dict(zip(known, itertools.count()))
        others = np.array([places.get(ref, -1) for ref in refs], np.int64)[which]
        codes = np.unique((owners * len(known) + others)[(others >= 0) & (others != owners)])
        return Candidates(known, np.stack(np.divmod(codes, max(len(known), 1)), axis=1))


def _hexes(evidence: NDArray[np.uint8]) -> list[str]:
    return evidence.tobytes().hex(" ", evidence.shape[1]).split()


def _sparse(found: list[Links], density: int) -> Iterator[Links]:
    """Only the edges that connect or keep a core a core, so that mending never thickens the graph."""
    forest = Forest()
    for id, ref, links in found:
        kept = [
            link
            for rank, link in enumerate(links)
            if (link.kind == "c" and forest.join(id, link.other)) or link.kind != "c" or rank < density - 1
        ]
        yield Links(id, ref, kept)
