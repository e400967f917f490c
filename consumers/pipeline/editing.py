"""An editor's deletions go through the pipeline as tombstones do."""

from collections.abc import Sequence

from newsfold.consumers.pipeline.batch import Batch, Special
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.state.graph.read import read_records
from newsfold.state.scripts import chunks
from newsfold.stream.articles.article import Article

AT_ONCE = 500


def retract(pipeline: Pipeline, ids: Sequence[str], now: int) -> list[str]:
    """Delete those of the articles that exist, and return their ids."""
    deleted: list[str] = []
    for some in chunks(ids, AT_ONCE):
        records = read_records(pipeline.namespace, some)
        # A producer's clock may be ahead of ours, and the deletion must cover its message.
        times = [max(now, record.content.received) for record in records.values()]
        special = dict.fromkeys(range(len(records)), Special.RETRACTION)
        pipeline.apply(pipeline.prepare(Batch([Article(id) for id in records], times, now, special)))
        deleted += records
    return deleted
