"""Articles in, and their results out."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

from newsfold.consumers.pipeline.arrivals import Arrival, Sketching, arriving
from newsfold.consumers.pipeline.settings import Recipe
from newsfold.engine.records import Frame, Record, Records, id_list
from newsfold.engine.store import Store
from newsfold.stream.articles.article import Article
from newsfold.stream.clock import MILLISECOND, now
from newsfold.stream.errors import Unavailable
from newsfold.stream.results import Result

if TYPE_CHECKING:
    from newsfold.consumers.enrich.enricher import Enricher
    from newsfold.consumers.pipeline.pipeline import Pipeline
    from newsfold.stream.articles.decode import Decoder

log = logging.getLogger(__name__)

# A call leaves the models to the background unless it brings this many articles, and this share of all that are stored.
# Catching up takes longer as the namespace grows, so it must then become rarer.
CATCH_UP_ARTICLES, CATCH_UP_SHARE = 20, 0.1
EXPIRY_MILLISECONDS = 1000


class Articles(Store):
    _expired_at = 0
    _trained: "Enricher | None" = None

    @overload
    def add(self, records: Frame) -> Frame: ...
    @overload
    def add(self, records: Iterable[Record]) -> list[Result]: ...
    def add(self, records: Any) -> Any:
        """Store records, and give each one's result at once, as the service would. A frame gives a frame."""
        with self._writing:
            # A record with no id is named by its place, which no other call may share.
            given = Records(records, self._decoder, f"record-{os.urandom(4).hex()}")
            return given.answered(self._add(given.batches()))

    def add_articles(self, articles: list[Article]) -> list[Result]:
        """As `add`, for records that have been read already."""
        return self._add([articles] if articles else [])

    def cluster_batches(self, batches: Iterable[list[Article]], *, keep: bool = True) -> Iterator[list[Result]]:
        return self.cluster_arrivals(arriving(batches, now()), keep=keep)

    def cluster_arrivals(self, arrivals: Iterable[Arrival], *, keep: bool = True) -> Iterator[list[Result]]:
        """Take a whole input, and only then give each record its result, as `newsfold cluster` does.

        Without `keep`, the sketches and the final topics and labels are not stored. That is quicker, and is for a
        temporary index that takes this input and no other.
        """
        from newsfold.consumers.pipeline.run import Run

        with self.pipeline("whole input") as pipeline:
            self._expire(pipeline)
            if not keep:
                pipeline.matcher.hold_sketches()
            run = Run(pipeline, self.recipe.pipeline.workers)
            run.consume(arrivals)
            run.finish(now(), keep=keep)

        def results() -> Iterator[list[Result]]:
            with self.connected():
                yield from run.results(versions=False)

        return results()

    def sketching(self) -> Sketching:
        """How this index would sketch, for a process that does it in its place."""
        with self._ensured() as (_, layout):
            recipe = Recipe(**self.recipe.given | layout.settings)
        return Sketching(recipe.copies, layout.made_in, not recipe.pipeline.copies_only, recipe.pipeline.workers)

    def lookup(self, ids: Iterable[str | int]) -> list[Result | None]:
        """Each article's current result, or None where an id is not stored."""
        from newsfold.state.queries.results import current_results

        with self.connected() as namespace:
            return [result if result.cluster_id else None for result in current_results(namespace, id_list(ids))]

    @cached_property
    def _decoder(self) -> "Decoder":
        """Kept, as it learns the records' shape."""
        from newsfold.stream.articles.decode import Decoder

        return Decoder(self.inputs)

    def _add(self, batches: Iterable[list[Article]]) -> list[Result]:
        from newsfold.consumers.pipeline.run import Run
        from newsfold.state.queries.usage import article_count

        with self.pipeline() as pipeline:
            self._expire(pipeline)
            run = Run(pipeline, self.recipe.pipeline.workers)
            arrivals = arriving(batches, now())
            run.consume(list(arrivals) if isinstance(batches, list) else arrivals)
            if pipeline.enricher:
                if run.count >= CATCH_UP_ARTICLES and run.count >= CATCH_UP_SHARE * article_count(pipeline.namespace):
                    pipeline.enricher.catch_up(now())
                self._keep_training(pipeline.enricher)
            return [result for some in run.results() for result in some]

    def _keep_training(self, enricher: "Enricher") -> None:
        """The threads hold the enricher and not the index, so an index that is dropped still closes."""
        from newsfold.consumers.jobs.repeating import MODEL_SECONDS, STORY_SECONDS, repeating

        if self._trained is not enricher:
            self._jobs.close()
            if not self.temporary:
                self._jobs.callback(_catch_up, self.url, enricher)
            self._jobs.enter_context(
                repeating(self.url, lambda: enricher.train(now()), MODEL_SECONDS, enricher.release)
            )
            self._jobs.enter_context(repeating(self.url, lambda: enricher.merge_stories(now()), STORY_SECONDS))
            self._trained = enricher

    def _expire(self, pipeline: "Pipeline") -> None:
        """Only where the namespace was given a retention, so that an archive stays whole."""
        from newsfold.state.retention.retention import retention

        if (started := now()) < self._expired_at + EXPIRY_MILLISECONDS:
            return
        self._expired_at = started
        if not (kept_for := retention(pipeline.namespace)):
            return
        from newsfold.consumers.jobs.expiry import Expiry

        expiry = Expiry(pipeline)
        while expiry.step(started - kept_for // MILLISECOND, started):
            pass
        if expiry.expired:
            log.warning("expired %s articles that had outlived the namespace's --retention", f"{expiry.expired:,}")


def _catch_up(url: str, enricher: "Enricher") -> None:
    """On closing, for a program that ends before the background's next turn. What fails is left for the next one."""
    from newsfold.state.connection import plain_errors

    with suppress(Unavailable), plain_errors(url):
        enricher.catch_up(now())
        enricher.release()
