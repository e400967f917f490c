"""Stores the topics and labels that the models give to articles that are stored already."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from newsfold.state.graph.commit import Attachments, Change, Conflict, Edit, commit
from newsfold.state.graph.read import read_records
from newsfold.state.namespace import Namespace
from newsfold.state.scripts import chunks
from newsfold.stream.results import Answers

AT_ONCE = 500


def store_answers(
    namespace: Namespace, answers: Mapping[str, Answers], now: int, refs: Mapping[str, str] | None = None
) -> int:
    """Count the articles that change, and give each a `moved` result. With `refs`, only those that have that text."""
    return sum(_store(namespace, ids, answers, now, refs or {}) for ids in chunks(list(answers), AT_ONCE))


def _store(
    namespace: Namespace, ids: Sequence[str], answers: Mapping[str, Answers], now: int, refs: Mapping[str, str]
) -> int:
    while True:
        change, attached = Change(now), Attachments()
        for id, record in read_records(namespace, ids, titles=False).items():
            content, answer = record.content, answers[id]
            if refs.get(id, content.ref) != content.ref:
                continue
            before = content.topic, content.guess, content.confidence
            content.topic = answer.topic_id
            if content.label is None:
                content.guess, content.confidence = answer.label, answer.label_confidence
            if before != (content.topic, content.guess, content.confidence):
                change.edits.append(Edit.of(id, record, shows="moved"))
                attached.contents.append(content)
        with suppress(Conflict):
            if change.edits:
                commit(namespace, change, attached)
            return len(change.edits)
