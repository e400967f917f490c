"""A batch's way through. Files, Python and Kafka all feed it, and every step can be repeated after a crash."""

import random
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from newsfold.consumers.pipeline.admit import Admission, read_and_admit
from newsfold.consumers.pipeline.arrivals import Sketched
from newsfold.consumers.pipeline.batch import Batch, Enriched, Outcome, Prepared
from newsfold.consumers.pipeline.matcher import Judged, Matcher, Sketches
from newsfold.state.graph.commit import Conflict, Links, commit
from newsfold.state.index.buckets import Met
from newsfold.state.index.sketches import Sketch
from newsfold.state.namespace import Namespace
from newsfold.state.partitions import Span
from newsfold.stream.articles.article import Article
from newsfold.stream.copies.similarity import Similarity
from newsfold.stream.errors import Unavailable

if TYPE_CHECKING:
    from newsfold.consumers.enrich.enricher import Enricher

MOST_TRIES = 30
PAUSE_SECONDS = 0.002  # At most, for each try so far, so that two writers fall out of step.

Timer = Callable[[str], AbstractContextManager[object]]


class StoredSketches(NamedTuple):
    sketches: Sketches
    spans: list[Span]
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

    def prepare(self, batch: Batch, sketched: Sketched | None = None) -> Prepared:
        """All that needs no Redis, so that it can run while Redis works on the batch before."""
        if not batch.articles:
            return Prepared(batch, [], Sketched([], [], []), None)
        with self._timed("sketch"):
            sketched = sketched or Sketched.of(batch.articles, batch.received, self.similarity)
        with self._timed("words"):
            terms = self.enricher.read(batch.articles) if self.enricher else None
        ids = [article.id for article in batch.articles]
        return Prepared(batch, ids, sketched, terms)

    def apply(self, prepared: Prepared) -> Outcome:
        """Take a batch through the five steps, and again if another writer changed one of its articles meanwhile."""
        for tries in range(MOST_TRIES):
            admission = self.admit(prepared)
            stored = self.store(prepared, admission)
            if outcome := self.conclude(prepared, admission, stored, self.verify(stored, self.meet(stored))):
                return outcome
            time.sleep(random.SystemRandom().uniform(0, tries * PAUSE_SECONDS))
        raise Unavailable("other writers keep changing these articles: try again")

    def conclude(
        self, prepared: Prepared, admission: Admission, stored: StoredSketches, judged: Judged
    ) -> Outcome | None:
        """All that must wait for the commits of earlier batches. None after a conflict."""
        with self._timed("chains"):
            links = self.matcher.links(judged)
        if not self.commit(prepared, admission, stored, links, self.enrich(prepared, admission, links)):
            return None
        return Outcome(admission.statuses, len(judged.candidates.pairs), sum(len(found.links) for found in links))

    def admit(self, prepared: Prepared) -> Admission:
        """1. Sort the batch into new, updated, unchanged, stale and deleted."""
        with self._timed("admit"):
            return read_and_admit(self.namespace, prepared, self.matcher.sketches.fetch)

    def store(self, prepared: Prepared, admission: Admission) -> StoredSketches:
        """2a. Store the sketches, and ready the index for the texts that they replace."""
        with self._timed("store"):
            batch, sketched, leaving = prepared.batch, prepared.sketched, admission.leaving
            superseded = self.matcher.sketches.fetch(leaving.values())
            mends = self.matcher.mend(leaving, self.density) if leaving else []
            sketches = {}
            for row in [write.row for write in admission.writes.values() if write.fresh] + admission.refills:
                article, bands, body = batch.articles[row], sketched.bands[row], sketched.bodies[row]
                sketches[sketched.refs[row]] = Sketch(batch.now, article.id, bands, body, article.title, article.url)
            self.matcher.store(sketches, batch.spans, batch.now)
            return StoredSketches(sketches, batch.spans, mends, superseded)

    def meet(self, stored: StoredSketches) -> Met:
        """2b. Join the buckets, and meet the candidates there."""
        with self._timed("index"):
            return self.matcher.meet(stored.sketches, stored.spans)

    def verify(self, stored: StoredSketches, met: Met) -> Judged:
        """3. Judge which candidates are copies."""
        with self._timed("verify"):
            return self.matcher.judge(self.matcher.gather(stored.sketches, met, stored.superseded))

    def enrich(self, prepared: Prepared, admission: Admission, links: list[Links]) -> Enriched:
        """4. Give each article its story, topic and label."""
        with self._timed("enrich"):
            return self.enricher.enrich(prepared, admission, links) if self.enricher else Enriched()

    def commit(
        self, prepared: Prepared, admission: Admission, stored: StoredSketches, links: list[Links], enriched: Enriched
    ) -> bool:
        """5. Store it all at once, unless there is a conflict. Only this marks the batch as seen."""
        with self._timed("link"):  # The stage's documented name in the metrics.
            change, attached = admission.change(prepared, enriched.stories, links)
            change.mends, attached.lesson = stored.mends, enriched.lesson
            try:
                commit(self.namespace, change, attached)
            except Conflict:
                return False
            # After the commit, which a worker that has lost its partition does not get past.
            if stored.superseded:
                self.matcher.unindex(stored.superseded)
        return True

    def warm_up(self) -> None:
        """Load the kernels, so that the first article does not wait for them."""
        text = "Newsfold warms up. 新闻聚类服务正在启动。"
        prepared = self.prepare(Batch([Article("", text, text)], [0], 0))
        self.similarity.judge(prepared.sketched.bodies * 2, np.array([[0, 1]], np.int64))
