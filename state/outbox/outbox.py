"""What Link has changed and nobody has published yet. An entry goes only once Kafka has it."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Literal

import msgspec

from newsfold.state.graph.link import Attachments, Change, link, settle
from newsfold.state.namespace import Namespace
from newsfold.state.queries.results import current_results
from newsfold.state.scripts import Script, chunks
from newsfold.stream.corrections import Correction
from newsfold.stream.results import Result, Status

TAKE = Script("outbox/take.lua")
DONE = Script("outbox/done.lua")
ABANDONED_AFTER = timedelta(seconds=5)  # Sending an entry twice does no harm.
ENTRIES_AT_ONCE = 16


class Event(msgspec.Struct):
    """`merged`: the `others` now redirect to `cluster_id`. `split`: they are the parts that left it."""

    event: Literal["merged", "split"]
    cluster_id: str
    others: list[str]
    pair: list[str]  # The articles whose link, made or lost, caused it.


class News(msgspec.Struct):
    moved: list[str]
    events: list[Event]


class Mail(msgspec.Struct):
    entries: list[bytes]
    clock: bytes | None = None  # Before the results were read.
    results: list[Result] = []
    events: list[Event] = []
    corrections: list[Correction] = []


class Outbox:
    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace
        self._key = namespace.key("outbox")

    def take(self) -> Mail:
        """The next entries, with results as they stand now. So a result is never newer than the lookup."""
        arguments = [ABANDONED_AFTER // timedelta(milliseconds=1), ENTRIES_AT_ONCE]
        while (entries := self._namespace.run(TAKE, arguments)) is None:
            settle(self._namespace)
        if not entries:
            return Mail([])
        mail = Mail([entry for entry, _ in entries], self._clock())
        statuses: list[tuple[str, Status]] = []
        moved: list[str] = []
        for _, (kind, payload) in entries:
            if kind == b"statuses":
                statuses += zip(*msgspec.msgpack.decode(payload), strict=True)
            elif kind == b"news":
                news = msgspec.msgpack.decode(payload, type=News)
                moved += news.moved
                mail.events += news.events
            else:
                mail.corrections.append(msgspec.msgpack.decode(payload, type=Correction))
        told = {id for id, status in statuses if status in ("new", "updated", "moved")} if moved else set()
        statuses += [(id, "moved") for id in dict.fromkeys(moved) if id not in told]
        current = current_results(self._namespace, [id for id, _ in statuses])
        for result, (_, status) in zip(current, statuses, strict=True):
            # Where they disagree, the article has since been deleted or sent again, and a later entry says so.
            if (result.status == "deleted") == (status == "deleted"):
                result.status = status
                mail.results.append(result)
        return mail

    def finish(self, mail: Mail, blank: Change) -> bool:
        """Once Kafka has the mail. True if the outbox may hold more."""
        if self._clock() != mail.clock:
            self.requeue_outdated(mail.results, blank)
        return bool(self._namespace.run(DONE, mail.entries))

    def requeue_outdated(self, published: Sequence[Result], blank: Change) -> None:
        """Queue the current result, with a higher version, wherever one that is now in Kafka says otherwise.

        That happens when two workers send one article's results out of order, or when Redis rolls back.
        """
        current = current_results(self._namespace, [result.id for result in published])
        outdated = [now for now, sent in zip(current, published, strict=True) if _gist(now) != _gist(sent)]
        for some in chunks([now for now in outdated if now.status != "deleted" or self._was_deleted(now.id)]):
            ids = [result.id for result in some]
            statuses: list[Status] = ["deleted" if result.status == "deleted" else "moved" for result in some]
            link(self._namespace, msgspec.structs.replace(blank, touched=ids), Attachments(statuses=(ids, statuses)))

    def _clock(self) -> bytes | None:
        clock: bytes | None = self._namespace.client.hget(self._namespace.key("meta"), "clock")
        return clock

    def _was_deleted(self, id: str) -> bool:
        """As opposed to expired, which is silent, or lost in a rollback, which replay will mend."""
        return self._namespace.client.zscore(self._namespace.key("deleted"), id) is not None


def _gist(result: Result) -> tuple[object, ...]:
    return result.cluster_id, result.is_duplicate, result.story_id, result.label
