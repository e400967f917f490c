"""Finds an article's candidates in the index, and verifies each against its sketch."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.consumers.copies.shown import shown_refs
from newsfold.state.graph import records
from newsfold.state.graph.commit import Link, Links
from newsfold.state.graph.read import read_nodes, read_records
from newsfold.state.index.buckets import Buckets, Met
from newsfold.state.index.sketches import HeldSketches, Sketch, SketchStore
from newsfold.state.namespace import Namespace
from newsfold.state.partitions import Span
from newsfold.stream.copies.chains import OTHER_DAYS_NEWS, Joined, Pair, borne_out, support
from newsfold.stream.copies.distinct import distinct
from newsfold.stream.copies.evidence import are_notices
from newsfold.stream.copies.forest import Forest
from newsfold.stream.copies.relations import Relation
from newsfold.stream.copies.similarity import Similarity

EDGE_KINDS: dict[int, str] = {
    Relation.COPY: records.COPY,
    Relation.ABRIDGES: records.ABRIDGES,
    Relation.ABRIDGED_BY: records.ABRIDGED_BY,
}
MEND_REACH = 8  # How many of the survivors before it each one is compared with.

Sketches = dict[bytes, Sketch]


class Candidates(NamedTuple):
    sketches: Sketches  # The articles, then their candidates.
    pairs: NDArray[np.int64]  # (pairs, 2) positions in `sketches`.


class Judged(NamedTuple):
    candidates: Candidates
    joined: list[Joined]  # By positions in the candidates' sketches.
    evidence: list[str]  # For each of those, in hex.


class Matcher:
    def __init__(self, namespace: Namespace, shards: Sequence[str], similarity: Similarity) -> None:
        self._namespace = namespace
        self._similarity = similarity
        self.sketches: SketchStore | HeldSketches = SketchStore(namespace, shards)
        self._buckets = Buckets(namespace, shards, similarity.depth)

    def hold_sketches(self) -> None:
        """Keep them out of Redis, which saves a tenth of the work. Only for an empty namespace that is about to go."""
        self.sketches = HeldSketches()

    def store(self, sketches: Sketches, spans: Sequence[Span], now: int) -> None:
        """Before they join the buckets, so that whoever meets one of them there can fetch it."""
        if not self._similarity.repeatable:  # An earlier try at this batch may have joined other buckets.
            self._buckets.leave(self.sketches.fetch(sketches))
        self.sketches.store(sketches, spans, now)

    def meet(self, sketches: Sketches, spans: Sequence[Span]) -> Met:
        return self._buckets.meet(sketches, spans)

    def gather(self, sketches: Sketches, met: Met, leaving: Collection[bytes] = ()) -> Candidates:
        """Fetch the sketches of those that were met in the buckets."""
        numbers = distinct(met.refs)
        refs: list[bytes] = numbers.view("V8").tolist()
        known = sketches | self.sketches.fetch([ref for ref in refs if ref not in sketches and ref not in leaving])
        places = dict(zip(known, itertools.count()))
        others = np.fromiter(map(places.get, refs, itertools.repeat(-1)), np.int64, len(refs))
        others = others[numbers.searchsorted(met.refs)]
        codes = distinct((met.owners * len(known) + others)[(others >= 0) & (others != met.owners)])
        return Candidates(known, np.stack(np.divmod(codes, max(len(known), 1)), axis=1))

    def look(self, sketches: Sketches) -> Candidates:
        """The candidates that these would meet, with nothing stored."""
        return self.gather(sketches, self._buckets.peek(sketches))

    def unindex(self, sketches: Sketches) -> None:
        self._buckets.leave(sketches)
        self.sketches.forget(sketches)
        self._buckets.meet(self.sketches.fetch(sketches))  # Any that another writer has stored again meanwhile.

    def judge(self, candidates: Candidates) -> Judged:
        """A bucket hit alone never links."""
        if not len(candidates.pairs):
            return Judged(candidates, [], [])
        bodies = [sketch.body for sketch in candidates.sketches.values()]
        relations, evidence = self._similarity.judge(bodies, candidates.pairs, explaining=False)
        linked = relations != Relation.APART
        evidence = evidence[linked]
        table = np.column_stack([candidates.pairs[linked], relations[linked], evidence[:, 0], are_notices(evidence)])
        return Judged(candidates, list(map(Joined._make, table.tolist())), _hexes(evidence))

    def links(self, judged: Judged, *, joining: bool = True) -> list[Links]:
        """If `joining`, they may join clusters, and so depend on what has been committed."""
        (known, _), joined, evidence = judged
        refs, sketches = list(known), list(known.values())
        checked = joined and joining and self._similarity.hides
        kept = self._borne_out(joined, refs, sketches) if checked else [True] * len(joined)
        found: defaultdict[int, list[Link]] = defaultdict(list)
        for (a, b, relation, *_), proof in itertools.compress(zip(joined, evidence, strict=True), kept):
            if sketches[a].id != sketches[b].id:
                found[a].append(Link(sketches[b].id, refs[b].hex(), EDGE_KINDS[relation], proof))
        return [Links(sketches[a].id, refs[a].hex(), links) for a, links in found.items()]

    def _borne_out(self, joined: list[Joined], refs: list[bytes], sketches: list[Sketch]) -> list[bool]:
        """Check the links against the articles that their clusters show."""
        arriving = {link.article for link in joined}
        if all(link.needs == OTHER_DAYS_NEWS for link in joined):
            return [True] * len(joined)
        stored = {sketches[link.candidate].id: link.candidate for link in joined if link.candidate not in arriving}
        shown = shown_refs(self._namespace, list(stored))
        places = dict(zip(refs, itertools.count()))
        bodies = [sketch.body for sketch in sketches]
        for ref, sketch in self.sketches.fetch(set(shown.values()) - places.keys()).items():
            places[ref] = len(bodies)
            bodies.append(sketch.body)

        def strengths(pairs: list[Pair]) -> list[int]:
            return support(self._similarity.judge(bodies, np.array(pairs, np.int64)))

        return borne_out(joined, {stored[id]: places[ref] for id, ref in shown.items() if ref in places}, strengths)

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
        judged = self.judge(Candidates(survivors, np.array(pairs, np.int64)))
        return list(_sparse(self.links(judged, joining=False), density))

    def _clusters(self, ids: Sequence[str]) -> dict[bytes, str]:
        """Each stored article's cluster, by its ref, with the members of a cluster together."""
        found = sorted(read_records(self._namespace, ids, titles=False).values(), key=lambda r: (r.cluster, r.sequence))
        return {bytes.fromhex(record.content.ref): record.cluster for record in found}


def _hexes(evidence: NDArray[np.uint8]) -> list[str]:
    return evidence.tobytes().hex(" ", evidence.shape[1]).split()


def _sparse(found: list[Links], density: int) -> Iterator[Links]:
    """Only the edges that connect or keep a core a core, so that mending never thickens the graph."""
    forest = Forest()
    for id, ref, links in found:
        kept = [
            link
            for rank, link in enumerate(links)
            if link.kind != records.COPY or forest.join(id, link.other) or rank < density - 1
        ]
        yield Links(id, ref, kept)
