"""Puts right the results that are in Kafka but no longer true."""

from collections.abc import Sequence

from newsfold.state.graph.commit import Attachments, Change, commit
from newsfold.state.namespace import Namespace
from newsfold.state.queries.results import current_results
from newsfold.state.scripts import chunks
from newsfold.stream.clock import now
from newsfold.stream.results import Result, Status


def requeue_outdated(namespace: Namespace, published: Sequence[Result]) -> None:
    """Queue the current result, with a higher version, wherever one that is now in Kafka says otherwise.

    That happens when two workers send one article's results out of order, or when Redis rolls back.
    """
    current = current_results(namespace, [result.id for result in published])
    outdated = [result for result, sent in zip(current, published, strict=True) if _gist(result) != _gist(sent)]
    for some in chunks([result for result in outdated if result.cluster_id or _was_deleted(namespace, result.id)]):
        ids = [result.id for result in some]
        statuses: list[Status] = ["moved" if result.cluster_id else "deleted" for result in some]
        commit(namespace, Change(now(), touched=ids), Attachments(statuses=(ids, statuses)))


def _was_deleted(namespace: Namespace, id: str) -> bool:
    """As opposed to expired, which is silent, or lost in a rollback, which replay will mend."""
    return namespace.client.zscore(namespace.key("deleted"), id) is not None


def _gist(result: Result) -> tuple[object, ...]:
    """What an article gets a `moved` result for."""
    original = None if result.is_duplicate else result.original_id
    return result.cluster_id, result.is_duplicate, original, result.story_id, result.topic_id, result.label
