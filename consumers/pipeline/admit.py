"""Sorts a batch into new, updated, unchanged, stale and deleted, and works out what to store."""

import msgspec

from newsfold.consumers.pipeline.batch import Prepared, Special
from newsfold.state.graph.records import Content, Record
from newsfold.stream.articles.article import Article
from newsfold.stream.corrections import Correction
from newsfold.stream.results import Status

LABELS_REMEMBERED = 8


class Write(msgspec.Struct, gc=False):
    """The net effect of a batch on one article."""

    row: int
    before: Record | None
    after: Content | None
    fresh: bool = False  # It has a text that is not indexed yet.


class Admission(msgspec.Struct):
    statuses: list[Status | None] = []
    writes: dict[str, Write] = {}
    refills: list[int] = []  # Rows that are stored as they are, and need only indexing again.
    leaving: dict[str, bytes] = {}  # The ref of each stored text that is replaced or deleted.
    corrections: list[Correction] = []
    corrections_seen: int = 0  # How many had been made when the batch was admitted.


def admit(prepared: Prepared, stored: dict[str, Record], retracted: dict[str, int]) -> Admission:
    batch, admission = prepared.batch, Admission()
    writes, statuses = admission.writes, admission.statuses
    for row, (article, received, ref) in enumerate(zip(batch.articles, batch.received, prepared.refs, strict=True)):
        id, special = article.id, batch.special.get(row)
        record, write = stored.get(id), writes.get(id)
        known = write.after if write else record.content if record else None
        status: Status | None = None
        if special is None:
            content = _content(article, ref.hex(), batch.now, received)
            if id in retracted and received <= retracted[id]:
                status = "stale" if known else "deleted"
            elif (status := _compare(known, content) if known else "new") in ("new", "updated"):
                writes[id] = Write(row, record, content, True) if not record else _successor(row, record, content)
        elif special is Special.REPLAY:
            if known and known.ref == ref.hex():
                admission.refills.append(row)
        elif special is Special.TOMBSTONE:
            status, writes[id] = "deleted", Write(row, record, None)
        else:
            admission.corrections.append(Correction("delete", [id], received))
            retracted[id] = max(received, retracted.get(id, 0))
            # With nothing to delete it is a write all the same, so that Link notices one that comes meanwhile.
            if not known or known.received <= received:
                status, writes[id] = "deleted" if known else None, Write(row, record, None)
        statuses.append(status)
    admission.leaving = {
        id: bytes.fromhex(record.content.ref)
        for id, record in stored.items()
        if id in writes and (writes[id].fresh or not writes[id].after)
    }
    return admission


def _content(article: Article, ref: str, now: int, received: int) -> Content:
    published = article.published_at
    return Content(
        ref,
        0,
        now if published is None else published,
        article.source,
        None,
        now,
        received,
        article.title,
        article.url,
        published,
        article.updated_at,
        article.label,
        language=article.language,
    )


def _compare(known: Content, content: Content) -> Status:
    def facts(c: Content) -> tuple[object, ...]:
        return c.ref, c.source, c.url, c.published_at, c.updated_at, c.label

    if facts(known) == facts(content):
        return "unchanged"
    if known.updated_at is not None and content.updated_at is not None and content.updated_at < known.updated_at:
        return "stale"
    return "updated"


def _successor(row: int, record: Record, content: Content) -> Write:
    """Carry over what an update does not change."""
    old = record.content
    content.revision = old.revision + 1
    if content.published_at is None and old.published_at is None:
        content.dated = old.dated
    content.earlier_labels = old.earlier_labels
    if old.label is not None and old.label != content.label and old.label not in old.earlier_labels:
        content.earlier_labels = (*old.earlier_labels, old.label)[-LABELS_REMEMBERED:]
    if content.ref == old.ref:
        content.arrived, content.topic = old.arrived, old.topic
        content.language = content.language or old.language
        content.guess, content.confidence = old.guess, old.confidence
    return Write(row, record, content, fresh=content.ref != old.ref)
