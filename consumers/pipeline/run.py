"""Takes the batches of one file or call through the pipeline, then gives each record its result."""

from collections.abc import Iterable, Iterator
from functools import partial

from newsfold.consumers.pipeline.arrivals import Arrival
from newsfold.consumers.pipeline.batch import Batch, Outcome, Prepared, Special
from newsfold.consumers.pipeline.overlap import apply_overlapping
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.consumers.prefetch import mapped_ahead
from newsfold.state.graph.answers import store_answers
from newsfold.state.queries.results import current_results
from newsfold.state.scripts import chunks
from newsfold.stream.results import Answers, Result, Status


class Run:
    """Batches are applied in order, whatever the number of threads, so the same input gives the same output."""

    def __init__(self, pipeline: Pipeline, threads: int = 1) -> None:
        self._pipeline = pipeline
        self._threads = threads if pipeline.similarity.repeatable else 1  # Keywords depend on the articles before.
        self._ids: list[str] = []
        self._statuses: list[Status | None] = []
        self._final: dict[str, Answers] = {}

    @property
    def count(self) -> int:
        return len(self._ids)

    def consume(self, arrivals: Iterable[Arrival]) -> None:
        pipeline = self._pipeline
        done: Iterable[tuple[Prepared, Outcome]]
        if isinstance(arrivals, list) and len(arrivals) <= 1:  # Starting threads would take longer than one article.
            done = [(prepared, pipeline.apply(prepared)) for prepared in map(self._prepare, arrivals)]
        else:
            done = apply_overlapping(pipeline, mapped_ahead(self._prepare, arrivals, self._threads))
        for prepared, outcome in done:
            self._ids += prepared.ids
            self._statuses += outcome.statuses

    def finish(self, now: int, *, keep: bool) -> None:
        """Settle the stories, topics and labels of a whole input. `keep` stores them, for state that outlives it."""
        for articles, answers in self._pipeline.enricher.finish(now) if self._pipeline.enricher else ():
            final = dict(zip(articles.ids, answers, strict=True))
            if keep:
                store_answers(self._pipeline.namespace, final, now, dict(zip(articles.ids, articles.refs, strict=True)))
            else:
                self._final |= final

    def results(self, *, versions: bool = True) -> Iterator[list[Result]]:
        """One for each record, in order."""
        statuses, pieces = iter(self._statuses), list(chunks(self._ids))
        read = partial(current_results, self._pipeline.namespace, versions=versions)
        for results in mapped_ahead(read, pieces, threads=2) if len(pieces) > 1 else map(read, pieces):
            for result, status in zip(results, statuses, strict=False):
                if status and result.status != "deleted":
                    result.status = status
                if result.cluster_id and (final := self._final.get(result.id)):
                    result.topic_id = final.topic_id
                    if result.label is None or result.label_confidence != 1:  # A label that was given stays.
                        result.label, result.label_confidence = final.label, final.label_confidence
            yield results

    def _prepare(self, arrival: Arrival) -> Prepared:
        deletions = dict.fromkeys(arrival.deletions, Special.TOMBSTONE)
        return self._pipeline.prepare(
            Batch(arrival.articles, arrival.received, arrival.now, deletions), arrival.sketched
        )
