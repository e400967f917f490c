"""Streams articles through the pipeline, then gives each record its final result."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from newsfold.consumers.pipeline.batch import Batch, Prepared
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.consumers.pipeline.relay import relay
from newsfold.consumers.prefetch import mapped_ahead
from newsfold.state.graph.link import Attachments, Change, Conflict, Edit, link
from newsfold.state.graph.read import read_records
from newsfold.state.queries.results import current_results
from newsfold.state.scripts import chunks
from newsfold.stream.articles.article import Article
from newsfold.stream.results import Answers, Result, Status

BATCH_SIZE = 1000


class FileRun:
    """Batches are applied in order, whatever the number of threads, so the same input gives the same output."""

    def __init__(self, pipeline: Pipeline, now: int, threads: int = 1) -> None:
        self._pipeline = pipeline
        self._now = now
        self._threads = threads
        self._ids: list[str] = []
        self._statuses: list[Status | None] = []
        self._final: dict[str, Answers] = {}

    def consume(self, batches: Iterable[list[Article]]) -> None:
        if not self._pipeline.enricher:
            for _ in self._apply(batches):
                pass
            return
        from newsfold.consumers.final_pass import FinalPass

        with TemporaryDirectory(prefix="newsfold-") as folder:
            final_pass = FinalPass(self._pipeline.enricher, Path(folder))
            for prepared, written in self._apply(batches):
                assert prepared.terms is not None
                final_pass.add(prepared.terms, prepared.batch.articles, written)
            for ids, answers in final_pass.finish():
                self._final.update(zip(ids, answers, strict=True))

    def results(self) -> Iterator[list[Result]]:
        """One for each record, in order."""
        statuses = iter(self._statuses)
        read = partial(current_results, self._pipeline.namespace, versions=False)
        for results in mapped_ahead(read, chunks(self._ids), threads=2):
            for result, status in zip(results, statuses, strict=False):
                if status and result.status != "deleted":
                    result.status = status
                if final := self._final.get(result.id):
                    result.topic_id = final.topic_id
                    result.label, result.label_confidence = final.label, final.label_confidence
            yield results

    def keep_final_answers(self) -> None:
        """Store the topics and labels of the final pass, for state that outlives this run."""
        for ids in chunks(list(self._final), BATCH_SIZE):
            while True:
                with suppress(Conflict):
                    self._store_answers(ids)
                    break

    def _prepare(self, batches: Iterable[list[Article]]) -> Iterator[Prepared]:
        # A millisecond apart: in order of arrival, however long each takes.
        stamped = (Batch(some, [at] * len(some), at) for at, some in enumerate(batches, self._now))
        return mapped_ahead(self._pipeline.prepare, stamped, self._threads)

    def _apply(self, batches: Iterable[list[Article]]) -> Iterator[tuple[Prepared, list[int]]]:
        for prepared, outcome in relay(self._pipeline, self._prepare(batches)):
            self._ids += prepared.ids
            self._statuses += outcome.statuses
            yield prepared, outcome.written

    def _store_answers(self, ids: Sequence[str]) -> None:
        change, attached = Change(self._pipeline.density, self._now), Attachments()
        for id, record in read_records(self._pipeline.namespace, ids).items():
            final = self._final[id]
            change.edits.append(Edit(id, record.sequence, record.content.revision))
            attached.contents.append(
                replace(record.content, topic=final.topic_id, guess=final.label, confidence=final.label_confidence)
            )
        link(self._pipeline.namespace, change, attached)
