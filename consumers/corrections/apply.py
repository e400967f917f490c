"""Applies the journal's corrections, and deletions, which go through the pipeline as tombstones do."""

from collections.abc import Sequence

from newsfold.consumers.corrections.making import apply_correction
from newsfold.consumers.pipeline.batch import Batch, Special
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.state.graph.read import read_records
from newsfold.state.scripts import chunks
from newsfold.stream.articles.article import Article
from newsfold.stream.corrections import Correction

DELETED_AT_ONCE = 500


def apply_corrections(pipeline: Pipeline, corrections: Sequence[Correction], now: int) -> None:
    """Repeating one does no harm, and it may come before its articles or after them."""
    for correction in corrections:
        if correction.action != "delete":
            apply_correction(pipeline.namespace, correction, now)
    for some in chunks([correction for correction in corrections if correction.action == "delete"], DELETED_AT_ONCE):
        batch = Batch([Article(deletion.ids[0]) for deletion in some], [deletion.at for deletion in some], now)
        batch.special, batch.deletions = dict.fromkeys(range(len(some)), Special.RETRACTION), dict(enumerate(some))
        pipeline.apply(pipeline.prepare(batch))


def retract(pipeline: Pipeline, ids: Sequence[str], now: int) -> list[str]:
    """Delete those of the articles that exist, and return their ids."""
    namespace, deleted = pipeline.namespace, list[str]()
    for some in chunks(ids, DELETED_AT_ONCE):
        records = read_records(namespace, some, titles=False)
        offsets = namespace.scan("offsets", int)
        # A producer's clock may be ahead of ours, and the deletion must cover its message.
        times = {id: max(now, record.content.received) for id, record in records.items()}
        apply_corrections(pipeline, [Correction("delete", [id], at, offsets=offsets) for id, at in times.items()], now)
        deleted += records
    return deleted
