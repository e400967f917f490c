"""Why two stored articles are or are not copies. The answer is the same whichever is named first."""

from collections.abc import Callable

import msgspec
import numpy as np

from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.state.graph.read import read_nodes, read_records
from newsfold.state.graph.records import REFUSED, Edge, Record
from newsfold.state.graph.standing import separated_from
from newsfold.state.namespace import Namespace
from newsfold.state.queries.paths import RELATIONS, Step, linking_path
from newsfold.stream.copies.evidence import Evidence, describe
from newsfold.stream.copies.relations import Relation
from newsfold.stream.errors import NotFound

Verdict = tuple[Relation, Evidence]


class Explanation(msgspec.Struct):
    a: str
    b: str
    same_cluster: bool
    reason: str
    path: list[Step] = []  # The links that join them.
    comparison: Step | None = None  # How they compare directly, where no path is given.


def explain(namespace: Namespace, a: str, b: str, pipeline: Callable[[], Pipeline]) -> Explanation:
    """`pipeline` is called only if their sketches must be compared."""
    records = read_records(namespace, [a, b])
    for id in (a, b):
        if id not in records:
            raise NotFound(f"no article has the id {id!r}")
    if a == b:
        return Explanation(a, b, True, "they are one article")
    if records[a].sequence > records[b].sequence:
        return _explain(namespace, a, b, records, pipeline)
    why = _explain(namespace, b, a, records, pipeline)
    path = [step.reversed() for step in reversed(why.path)]
    return Explanation(a, b, why.same_cluster, why.reason, path, why.comparison and why.comparison.reversed())


def _explain(
    namespace: Namespace, later: str, earlier: str, records: dict[str, Record], pipeline: Callable[[], Pipeline]
) -> Explanation:
    together = records[later].cluster == records[earlier].cluster
    if together and (path := linking_path(namespace, later, earlier)):
        reason = path[0].evidence.reason if len(path) == 1 else f"a chain of {len(path)} links joins them"
        return Explanation(later, earlier, True, reason, path)

    node = read_nodes(namespace, [later]).get(later)
    edge = node.edges().get(earlier) if node else None
    refs = [bytes.fromhex(records[id].content.ref) for id in (later, earlier)]
    verdict = (RELATIONS[edge.kind], describe(edge.evidence)) if edge else _compare(pipeline(), *refs)
    if together:
        reason = "they are in one large cluster, joined through too many others to list"
    elif earlier in separated_from(namespace, later):
        reason = "an editor separated them"
    else:
        reason = _why_apart(edge, verdict)
    if not verdict:
        return Explanation(later, earlier, together, reason)
    relation, evidence = verdict if together else (Relation.APART, msgspec.structs.replace(verdict[1], reason=reason))
    step = Step(later, records[later].content.title, earlier, records[earlier].content.title, relation.word, evidence)
    return Explanation(later, earlier, together, reason, [], step)


def _why_apart(edge: Edge | None, verdict: Verdict | None) -> str:
    if not verdict:
        return "what was kept of one of them is missing, so they cannot be compared"
    relation, evidence = verdict
    if edge and edge.state == REFUSED:
        return "joining them would join two articles that an editor separated"
    if relation == Relation.APART:
        return evidence.reason
    if relation != Relation.COPY:
        return "the shorter fits the longer, but was placed with another article or by itself, and has only one place"
    if edge:
        return "they are alike, but --min-pts asks for more copies around them before they are joined"
    return "they are alike, but on arrival the later was not found to match this one and the article shown for it"


def _compare(pipeline: Pipeline, ours: bytes, theirs: bytes) -> Verdict | None:
    """Judge one against the other among its present candidates, which are what tell boilerplate from news."""
    pair = pipeline.matcher.sketches.fetch([ours, theirs])
    if len(pair) < 2:
        return None
    sketches = {ours: pair[ours], theirs: pair[theirs]} | pipeline.matcher.look({ours: pair[ours]}).sketches
    pairs = np.array([(0, other) for other in range(1, len(sketches))], np.int64)
    relations, evidence = pipeline.similarity.judge([sketch.body for sketch in sketches.values()], pairs)
    return Relation(relations[0]), describe(evidence[0].tobytes())
