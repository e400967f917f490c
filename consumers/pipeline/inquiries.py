"""Asks the pipeline's own index and judge about articles, and stores nothing."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from newsfold.consumers.pipeline.batch import Batch
from newsfold.consumers.pipeline.matcher import EDGE_KINDS, Candidates
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.state.graph.read import read_nodes, read_records
from newsfold.state.graph.separations import separated_from
from newsfold.state.index.sketches import Sketch
from newsfold.state.namespace import Namespace
from newsfold.state.queries.paths import RELATIONS, Step, linking_path
from newsfold.stream.articles.article import Article
from newsfold.stream.copies.evidence import Evidence, describe
from newsfold.stream.errors import NotFound


class Match(msgspec.Struct):
    id: str
    title: str
    cluster_id: str
    relation: str  # Of the checked article to this one.
    evidence: Evidence


class Check(msgspec.Struct):
    id: str
    matches: list[Match]


class Explanation(msgspec.Struct):
    a: str
    b: str
    same_cluster: bool
    reason: str
    path: list[Step] = []  # The links that join them.
    comparison: Step | None = None  # For two that are apart: how they compare directly.


class Judged(NamedTuple):
    row: int
    ref: bytes  # The candidate's, as is the id.
    id: str
    relation: str
    evidence: Evidence


def check_articles(pipeline: Pipeline, articles: list[Article], now: int) -> list[Check]:
    """The stored articles that each one matches, the strongest first."""
    prepared = pipeline.prepare(Batch(articles, [now] * len(articles), now))
    # Keyed by position rather than by ref, so that a stored article matches itself.
    sketches = {
        row.to_bytes(8): Sketch(now, article.id, prepared.bands[row], prepared.bodies[row])
        for row, article in enumerate(articles)
    }
    found = [hit for hit in _judged(pipeline, pipeline.matcher.look(sketches)) if hit.relation != "apart"]
    records = read_records(pipeline.namespace, [hit.id for hit in found])
    checks = [Check(article.id, []) for article in articles]
    for row, ref, id, relation, evidence in sorted(found, key=lambda hit: -hit.evidence.strength):
        if (record := records.get(id)) and record.content.ref == ref.hex():
            checks[row].matches.append(Match(id, record.content.title, record.cluster, relation, evidence))
    return checks


def explain(namespace: Namespace, a: str, b: str, pipeline: Callable[[], Pipeline]) -> Explanation:
    """Why two articles are or are not copies. `pipeline` is called only if their sketches must be compared."""
    records = read_records(namespace, [a, b])
    for id in (a, b):
        if id not in records:
            raise NotFound(f"no article has the id {id!r}")
    if records[a].cluster == records[b].cluster:
        path = linking_path(namespace, a, b)
        reason = path[0].evidence.reason if len(path) == 1 else f"a chain of {len(path)} links joins them"
        return Explanation(a, b, True, reason if path else "they are one article", path)

    node = read_nodes(namespace, [a]).get(a)
    edge = node.edges().get(b) if node else None
    refs = [bytes.fromhex(records[id].content.ref) for id in (a, b)]
    verdict = (RELATIONS[edge.kind], describe(edge.evidence)) if edge else _compare(pipeline(), *refs)
    if b in separated_from(namespace, a):
        reason = "an editor separated them"
    elif edge and edge.state == "r":
        reason = "their link would join two articles that an editor separated"
    elif not verdict:
        reason = "the sketch of one is missing"
    elif verdict[0] == "apart":
        reason = verdict[1].reason
    elif edge or verdict[0] != "copy":
        reason = "their link joins no clusters: a border point sits with one report, and a core stays with its own"
    else:
        reason = "they are alike, but were not linked on arrival: they met in no bucket, or other candidates differed"
    titles = records[a].content.title, records[b].content.title
    return Explanation(a, b, False, reason, [], Step(a, titles[0], b, titles[1], *verdict) if verdict else None)


def _compare(pipeline: Pipeline, ours: bytes, theirs: bytes) -> tuple[str, Evidence] | None:
    """Judge one against the other among its present candidates, which are what tell boilerplate from news."""
    pair = pipeline.matcher.sketches.fetch([ours, theirs])
    if len(pair) < 2:
        return None
    sketches = pipeline.matcher.look({ours: pair[ours]}).sketches | pair
    pairs = np.array([(0, other) for other in range(1, len(sketches))], np.int64)
    hit = next(hit for hit in _judged(pipeline, Candidates(sketches, pairs)) if hit.ref == theirs)
    return hit.relation, hit.evidence


def _judged(pipeline: Pipeline, candidates: Candidates) -> Iterator[Judged]:
    if not len(candidates.pairs):
        return
    refs, sketches = list(candidates.sketches), list(candidates.sketches.values())
    verdicts = pipeline.similarity.judge([sketch.body for sketch in sketches], candidates.pairs)
    for (row, other), kind, evidence in zip(candidates.pairs.tolist(), *verdicts, strict=True):
        relation = RELATIONS[EDGE_KINDS[kind]] if kind in EDGE_KINDS else "apart"
        yield Judged(row, refs[other], sketches[other].id, relation, describe(evidence.tobytes()))
