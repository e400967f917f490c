"""A batch's way through. Files and Kafka both feed it, and every step can be repeated after a crash."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from xxhash import xxh3_64_digest, xxh3_64_intdigest

from newsfold.consumers.pipeline.admit import Admission, Write, admit
from newsfold.consumers.pipeline.batch import Batch, Outcome, Prepared
from newsfold.consumers.pipeline.matcher import Candidates, Matcher, Sketches
from newsfold.state.graph.link import Attachments, Change, Conflict, Edit, Links, link
from newsfold.state.graph.read import read_records, read_retractions
from newsfold.state.index.buckets import pack_bands
from newsfold.state.index.sketches import Sketch
from newsfold.state.namespace import Namespace
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.copies.similarity import Similarity

if TYPE_CHECKING:
    from newsfold.consumers.enrich import Enricher

Timer = Callable[[str], AbstractContextManager[object]]


class Indexed(NamedTuple):
    candidates: Candidates
    mends: list[Links]
    superseded: Sketches


class Pipeline:
    def __init__(
        self,
        namespace: Namespace,
        shards: Sequence[str],
        similarity: Similarity,
        density: int,
        enricher: "Enricher | None" = None,
        timed: Timer = nullcontext,
    ) -> None:
        self.namespace = namespace
        self.shards = shards
        self.similarity = similarity
        self.density = density
        self.enricher = enricher
        self.matcher = Matcher(namespace, shards, similarity)
        self._timed = timed

    def vet(self, article: Article) -> None:
        """Reject an article whose label is one too many."""
        if self.enricher and (why := self.enricher.refusal(article)):
            raise Rejected("too_large", why)

    def warm_up(self) -> None:
        """Load the kernels, so that the first article does not wait for them."""
        text = "Newsfold warms up. 新闻聚类服务正在启动。"
        prepared = self.prepare(Batch([Article("", text, text)], [0], 0))
        self.similarity.judge(prepared.bodies * 2, np.array([[0, 1]], np.int64))

    def prepare(self, batch: Batch) -> Prepared:
        """All that needs no Redis, so that it can run while Redis works on the batch before."""
        if not batch.articles:
            return Prepared(batch, [], [], [], [], None)
        with self._timed("sketch"):
            refs = [_ref(article) for article in batch.articles]
            bands, bodies = self.similarity.sketch(batch.articles, batch.received)
        with self._timed("words"):
            terms = self.enricher.read(batch.articles) if self.enricher else None
        return Prepared(batch, [article.id for article in batch.articles], refs, pack_bands(bands), bodies, terms)

    def apply(self, prepared: Prepared) -> Outcome:
        admission = self.admit(prepared)
        return self.link(prepared, admission, self.index(prepared, admission))

    def admit(self, prepared: Prepared) -> Admission:
        """1. What is new?"""
        with self._timed("admit"):
            corrections_seen, retracted = read_retractions(self.namespace, prepared.ids)
            admission = admit(prepared, read_records(self.namespace, prepared.ids), retracted)
            admission.corrections_seen = corrections_seen
            return admission

    def index(self, prepared: Prepared, admission: Admission) -> Indexed:
        """2. Join the buckets, and meet the candidates there."""
        with self._timed("index"):
            batch, leaving = prepared.batch, admission.leaving
            superseded = self.matcher.sketches.fetch(leaving.values())
            mends = self.matcher.mend(leaving, self.density) if leaving else []
            rows = [write.row for write in admission.writes.values() if write.fresh] + admission.refills
            sketches = {
                prepared.refs[row]: Sketch(batch.now, prepared.ids[row], prepared.bands[row], prepared.bodies[row])
                for row in rows
            }
            return Indexed(self.matcher.index(sketches, batch.spans, batch.now, superseded), mends, superseded)

    def link(self, prepared: Prepared, admission: Admission, indexed: Indexed) -> Outcome:
        with self._timed("verify"):  # 3. Which candidates are copies?
            links = self.matcher.verify(indexed.candidates)
        with self._timed("enrich"):  # 4. Story, topic and label.
            stories, lesson = self._enrich(prepared, admission, links)
        with self._timed("link"):  # 5. Only this marks the batch as seen.
            change, attached = _describe(prepared, admission, stories, self.density)
            change.links, change.mends, attached.lesson = links, indexed.mends, lesson
            try:
                link(self.namespace, change, attached)
            except Conflict:
                return self.apply(prepared)
            # After Link, which a worker that has lost its partition does not get past.
            if indexed.superseded:
                self.matcher.unindex(indexed.superseded)
        written = [write.row for write in admission.writes.values() if write.after]
        link_count = sum(len(found.links) for found in links)
        return Outcome(admission.statuses, written, len(indexed.candidates.pairs), link_count)

    def _enrich(self, prepared: Prepared, admission: Admission, links: list[Links]) -> tuple[dict[str, str], bytes]:
        """Fill in topics and labels. Returns each fresh article's story, and the lesson for the model job."""
        if not self.enricher or prepared.terms is None:
            return {}, b""
        from newsfold.consumers.enrich import Need

        copies = {found.id for found in links if any(link.kind == "c" for link in found.links)}
        kept = [(id, write, write.after) for id, write in admission.writes.items() if write.after]
        needs = [Need(write.row, write.fresh, id in copies, _teaches(write)) for id, write, _ in kept]
        if not needs:
            return {}, b""
        answers, lesson = self.enricher.answer(prepared.terms, prepared.batch.articles, needs, prepared.batch.now)
        for (_, write, content), answer in zip(kept, answers, strict=True):
            if write.fresh:
                content.topic = answer.topic_id
            if content.label is None:
                content.guess, content.confidence = answer.label, answer.label_confidence
        return {id: answer.story_id or "" for (id, _, _), answer in zip(kept, answers, strict=True)}, lesson


def _ref(article: Article) -> bytes:
    """Names this id with this title and text."""
    seed = xxh3_64_intdigest(f"{len(article.id)} {article.id}{article.title}".encode())
    return xxh3_64_digest(article.text.encode(), seed)


def _teaches(write: Write) -> bool:
    if not write.after or write.after.label is None or write.after.label in write.after.earlier_labels:
        return False
    return not write.before or write.before.content.label != write.after.label


def _describe(
    prepared: Prepared, admission: Admission, stories: dict[str, str], density: int
) -> tuple[Change, Attachments]:
    """Put the admitted writes into the form that Link takes."""
    batch = prepared.batch
    change = Change(density, batch.now, spans=batch.spans, published=batch.published)
    added, edited = [], []
    for id, write in admission.writes.items():
        if write.after and not write.before:
            change.added.append(id)
            change.refs.append(write.after.ref)
            added.append(write.after)
        else:
            expected = (write.before.sequence, write.before.content.revision) if write.before else (0, 0)
            change.edits.append(Edit(id, *expected, stories.get(id, "")))
            edited.append(write.after)
    change.stories = [stories[id] for id in change.added] if stories else []
    change.corrections, change.corrections_seen = admission.corrections, admission.corrections_seen
    statuses = [status for status in admission.statuses if status]
    told = [id for id, status in zip(prepared.ids, admission.statuses, strict=True) if status]
    arrivals = [id for id, write in admission.writes.items() if write.fresh]
    return change, Attachments([*added, *edited], (told, statuses) if told else None, arrivals=arrivals)
