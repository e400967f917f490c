"""Applies corrections, whether an editor has just made them or the journal repeats them."""

from collections.abc import Sequence

from newsfold.consumers.pipeline.batch import Batch, Special
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.state.graph.commit import Change, commit
from newsfold.state.graph.separations import uphold_separation
from newsfold.state.scripts import chunks
from newsfold.stream.articles.article import Article
from newsfold.stream.corrections import Correction

DELETED_AT_ONCE = 500


def apply_corrections(pipeline: Pipeline, corrections: Sequence[Correction], now: int) -> None:
    """Repeating one does no harm, and it may come before its articles or after them."""
    for correction in corrections:
        if correction.action != "delete":
            commit(pipeline.namespace, Change(now, corrections=[correction]))
        if correction.about in ("separate", "join"):
            uphold_separation(pipeline.namespace, *correction.ids, now=now)
    # Deletions go through the pipeline as tombstones do.
    for some in chunks([correction for correction in corrections if correction.action == "delete"], DELETED_AT_ONCE):
        batch = Batch([Article(deletion.ids[0]) for deletion in some], [deletion.at for deletion in some], now)
        batch.special, batch.deletions = dict.fromkeys(range(len(some)), Special.RETRACTION), dict(enumerate(some))
        pipeline.apply(pipeline.prepare(batch))
