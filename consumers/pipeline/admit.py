"""Sorts a batch into new, updated, unchanged, stale and deleted, and works out what to store."""

from collections.abc import Callable, Container, Iterable

import msgspec

from newsfold.consumers.pipeline.batch import Prepared, Special
from newsfold.state.graph.commit import Attachments, Change, Edit, Links
from newsfold.state.graph.contents import compare, contents_of, fits_sketch, sent_again, succeed
from newsfold.state.graph.read import Known, read_known
from newsfold.state.graph.records import Content, Record
from newsfold.state.namespace import Namespace
from newsfold.stream.articles.article import Article
from newsfold.stream.corrections import Correction
from newsfold.stream.results import Status


class Write(msgspec.Struct, gc=False):
    """The net effect of a batch on one article."""

    row: int
    before: Record | None
    after: Content | None
    fresh: bool = False  # It has a text that is not indexed yet.


class Admission(msgspec.Struct):
    statuses: list[Status | None] = []
    writes: dict[str, Write] = {}
    repeats: dict[str, Write] = {}  # Articles of which nothing changes but the time of their latest message.
    refills: list[int] = []  # Rows that are stored as they are, and need only indexing again.
    leaving: dict[str, bytes] = {}  # The ref of each stored text that is replaced or deleted.
    corrections: list[Correction] = []
    corrections_seen: int = 0  # How many had been made when the batch was admitted.

    def change(self, prepared: Prepared, stories: dict[str, str], links: list[Links]) -> tuple[Change, Attachments]:
        """The writes, in the form that the commit takes. `stories` has each written article's, or is empty."""
        batch = prepared.batch
        change = Change(batch.now, False, batch.spans, batch.published, self.corrections_seen, links=links)
        added = {id: write.after for id, write in self.writes.items() if write.after and not write.before}
        change.added, change.refs = list(added), [content.ref for content in added.values()]
        change.stories, change.corrections = [stories[id] for id in added] if stories else [], self.corrections
        attached = Attachments([*added.values()], arrivals=[id for id, write in self.writes.items() if write.fresh])
        for id, write in self.writes.items():
            if id not in added:
                change.edits.append(Edit.of(id, write.before, stories.get(id, "")))
                attached.contents.append(write.after)
        for id, write in self.repeats.items():
            change.edits.append(Edit.of(id, write.before, shows="nothing"))
            attached.contents.append(write.after)
        if statuses := [status for status in self.statuses if status]:
            attached.statuses = [id for id, told in zip(prepared.ids, self.statuses, strict=True) if told], statuses
        return change, attached


def read_and_admit(
    namespace: Namespace, prepared: Prepared, fetch_sketches: Callable[[Iterable[bytes]], Container[bytes]]
) -> Admission:
    known, contents, ids = read_known(namespace, prepared.ids), _contents(prepared), prepared.ids
    writes = {id: Write(row, None, contents[row], True) for row, id in enumerate(ids)}
    if len(writes) == len(ids) and not (known.records or known.deletions or prepared.batch.special):
        return Admission(["new"] * len(ids), writes, corrections_seen=known.corrections_made)
    admission = _admit_each(prepared, contents, known)
    # Kafka refills a shard that has rolled back. An article that is in no topic is made whole by sending it again.
    unchanged = {
        prepared.sketched.refs[row]: row
        for row, status in enumerate(admission.statuses)
        if status == "unchanged" and ids[row] not in admission.writes
    }
    indexed = fetch_sketches(unchanged)
    admission.refills += [row for ref, row in unchanged.items() if ref not in indexed]
    return admission


def _contents(prepared: Prepared) -> list[Content]:
    batch = prepared.batch
    contents = contents_of(batch.articles, prepared.sketched.refs, batch.received, batch.now)
    for row, position in batch.untimed.items():
        contents[row].position = position
    return contents


def _admit_each(prepared: Prepared, contents: list[Content], known: Known) -> Admission:
    batch, admission = prepared.batch, Admission(corrections_seen=known.corrections_made)
    writes, deletions = admission.writes, known.deletions
    for row, (id, content) in enumerate(zip(prepared.ids, contents, strict=True)):
        record, special = known.records.get(id), batch.special.get(row)
        write = writes.get(id) or admission.repeats.get(id)
        latest = write.after if write else record.content if record else None
        status: Status | None = None
        if special is None:
            if id in deletions and deletions[id].covers(content.received, content.position):
                status = "stale" if latest else "deleted"
            elif not latest or (status := compare(latest, content)) == "updated":
                status, writes[id] = status or "new", _replacing(row, record, latest, content, batch.articles[row])
            elif again := sent_again(latest, content):
                if id in writes:
                    writes[id].after = again
                else:
                    admission.repeats[id] = Write(row, record, again)
        elif special is Special.REPLAY:
            if latest and fits_sketch(latest, content):
                admission.refills.append(row)
        elif special is Special.TOMBSTONE:
            status, writes[id] = "deleted", Write(row, record, None)
        else:
            deletion = batch.deletions.get(row) or Correction("delete", [id], content.received)
            admission.corrections.append(deletion)
            deletions[id] = max(deletion, deletions.get(id, deletion), key=lambda made: made.at)
            # With nothing to delete it is a write all the same, so that the commit notices one that comes meanwhile.
            if not latest or deletion.covers(latest.received, latest.position):
                status, writes[id] = "deleted" if latest else None, Write(row, record, None)
        admission.statuses.append(status)
    admission.repeats = {id: write for id, write in admission.repeats.items() if id not in writes}
    admission.leaving = {
        id: bytes.fromhex(record.content.ref)
        for id, record in known.records.items()
        if id in writes and (writes[id].fresh or not writes[id].after)
    }
    return admission


def _replacing(row: int, record: Record | None, latest: Content | None, content: Content, article: Article) -> Write:
    """`latest` is what the batch has made of the record so far."""
    if latest:
        content.label = content.label or latest.label
        content.stored_received = (sent_again(latest, content) or latest).received
    if record:
        succeed(record.content, content, article)
    return Write(row, record, content, fresh=not record or content.ref != record.content.ref)
