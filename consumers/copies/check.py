"""Which stored articles an article matches. It asks the pipeline's own index and judge, and stores nothing."""

from collections.abc import Sequence

import msgspec
import numpy as np

from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.state.graph.read import read_records, read_summaries
from newsfold.state.index.sketches import Sketch
from newsfold.stream.articles.article import Article
from newsfold.stream.copies.evidence import FLAGS_AT, SAME_TEXT, Evidence, describe
from newsfold.stream.copies.relations import Relation
from newsfold.stream.copies.similarity import NO_TIME


class Match(msgspec.Struct):
    id: str
    title: str
    cluster_id: str
    relation: str  # Of the checked article to this one. `apart` is the same text, but judged to be other news.
    evidence: Evidence
    cluster_size: int = 1
    original_id: str = ""  # The cluster's earliest article.
    first_source: str = ""  # That article's publisher.


class Check(msgspec.Struct):
    id: str
    matches: list[Match]


def check_articles(pipeline: Pipeline, articles: Sequence[Article]) -> list[Check]:
    """The stored articles that each one matches, the strongest first."""
    checks = [Check(article.id, []) for article in articles]
    # When an article is asked about says nothing of when it was written.
    made = pipeline.similarity.sketch(articles, [NO_TIME] * len(articles), learn=False)
    # Keyed by position rather than by ref, so that a stored article matches itself.
    asked = {row.to_bytes(8): Sketch(0, "", bands, made.bodies[row]) for row, bands in enumerate(made.joined_bands())}
    sketches, pairs = pipeline.matcher.look(asked)
    if not len(pairs):
        return checks
    relations, evidence = pipeline.similarity.judge([sketch.body for sketch in sketches.values()], pairs)
    same_text = (evidence[:, FLAGS_AT : FLAGS_AT + 1] & SAME_TEXT).any(axis=1)  # Keywords have no such byte.
    hits = np.flatnonzero((relations != Relation.APART) | same_text)
    hits = hits[np.argsort(-evidence[hits, 0].astype(np.int64), kind="stable")]

    refs, found = list(sketches), list(sketches.values())
    namespace = pipeline.namespace
    records = read_records(namespace, list({found[other].id for other in pairs[hits, 1].tolist()}), titles=False)
    clusters = read_summaries(namespace, list({record.cluster for record in records.values()}))
    originals = read_records(namespace, [cluster.original for cluster in clusters.values()], titles=False)
    for (row, other), relation, proof in zip(
        pairs[hits].tolist(), relations[hits].tolist(), evidence[hits], strict=True
    ):
        id = found[other].id
        if not (record := records.get(id)) or record.content.ref != refs[other].hex():
            continue
        title, cluster = found[other].title or record.content.title, clusters.get(record.cluster)
        size, original = (cluster.size, cluster.original) if cluster else (1, id)
        source = originals.get(original, record).content.source
        match = Match(
            id, title, record.cluster, Relation(relation).word, describe(proof.tobytes()), size, original, source
        )
        checks[row].matches.append(match)
    return checks
