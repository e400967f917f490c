"""Articles in, and their results out."""

import logging
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from newsfold.engine.store import Store
from newsfold.stream.articles.article import Article
from newsfold.stream.clock import MILLISECOND, now
from newsfold.stream.results import Result

if TYPE_CHECKING:
    from newsfold.engine.records import Record

log = logging.getLogger(__name__)


class Articles(Store):
    def add(self, records: "Iterable[Record]") -> list[Result]:
        """Store records, and give each one's result at once, as the service would."""
        from newsfold.engine.records import decode
        from newsfold.stream.articles.decode import Decoder

        decoder = Decoder(self.inputs)
        return self.add_articles([decode(decoder, record, f"record:{n}") for n, record in enumerate(records, 1)])

    def add_articles(self, articles: list[Article]) -> list[Result]:
        """As `add`, for records that have been read already."""
        from newsfold.consumers.pipeline.batch import Batch
        from newsfold.state.queries.results import current_results

        with self.pipeline() as pipeline:
            at = now()
            outcome = pipeline.apply(pipeline.prepare(Batch(articles, [at] * len(articles), at)))
            results = current_results(pipeline.namespace, [article.id for article in articles])
        for result, status in zip(results, outcome.statuses, strict=True):
            result.status = status or result.status
        return results

    def cluster_batches(self, batches: Iterable[list[Article]]) -> Iterator[list[Result]]:
        """Take a whole input, and then give each record its final result, as `newsfold cluster` does."""
        from newsfold.consumers.files.cluster import FileRun
        from newsfold.consumers.jobs.expiry import Expiry
        from newsfold.state.retention.retention import retention

        with self.pipeline() as pipeline:
            started = now()
            while Expiry(pipeline).step(started - retention(pipeline.namespace) // MILLISECOND, started):
                pass
            run = FileRun(pipeline, started, self.recipe.pipeline.workers if pipeline.similarity.repeatable else 1)
            run.consume(batches)
            if not self.temporary:
                run.keep_final_answers()
        return run.results()

    def lookup(self, ids: Iterable[str | int]) -> list[Result | None]:
        """Each article's current result, or None where an id is not stored."""
        from newsfold.engine.records import id_list
        from newsfold.state.queries.results import current_results

        with self.connected() as namespace:
            return [result if result.cluster_id else None for result in current_results(namespace, id_list(ids))]
