"""Which articles of an admitted batch need answers, and what the models may learn from each."""

from typing import NamedTuple

from newsfold.consumers.pipeline.admit import Admission, Write
from newsfold.consumers.pipeline.batch import Prepared
from newsfold.state.graph.commit import Links
from newsfold.state.graph.records import COPY
from newsfold.state.namespace import Namespace
from newsfold.state.queries.results import current_results


class Need(NamedTuple):
    row: int  # Into the batch's terms and articles.
    ref: str
    label: str | None  # Given now, or with an earlier version.
    fresh: bool  # Its text is new, so it needs a story.
    copy: bool  # A copy of an earlier article, which has taught the same words already.
    teach: bool  # Its label has not been learned for it yet.


def written_needs(admission: Admission, links: list[Links]) -> list[Need]:
    copies = {found.id for found in links if any(link.kind == COPY for link in found.links)}
    return [
        Need(write.row, write.after.ref, write.after.label, write.fresh, id in copies, _teaches(write))
        for id, write in admission.writes.items()
        if write.after
    ]


def unmet_needs(namespace: Namespace, prepared: Prepared, admission: Admission) -> list[Need]:
    """Of the unchanged articles that have no topic, as the run that stored them did not reach its end."""
    unchanged = {prepared.ids[row]: row for row, status in enumerate(admission.statuses) if status == "unchanged"}
    refs = prepared.sketched.refs
    return [
        Need(row, refs[row].hex(), None, False, result.is_duplicate and result.role == "core", False)
        for result, row in zip(current_results(namespace, list(unchanged)), unchanged.values(), strict=True)
        if result.story_id and not result.topic_id
    ]


def _teaches(write: Write) -> bool:
    if not write.after or write.after.label is None or write.after.label in write.after.earlier_labels:
        return False
    return not write.before or write.before.content.label != write.after.label
