"""What the commit has changed and nobody has published yet. An entry goes only once Kafka has it."""

from datetime import timedelta
from typing import Literal

import msgspec

from newsfold.state.graph.commit import finish_work
from newsfold.state.namespace import Namespace
from newsfold.state.queries.results import current_results
from newsfold.state.scripts import Script
from newsfold.stream.clock import MILLISECOND
from newsfold.stream.corrections import Correction
from newsfold.stream.results import Result, Status

TAKE = Script("clock.lua", "outbox/take.lua")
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


class Outgoing(msgspec.Struct):
    entries: list[bytes]
    turn: bytes | None = None  # Differs for each taking.
    results: list[Result] = []
    events: list[Event] = []
    corrections: list[Correction] = []


class Outbox:
    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace

    def take(self) -> Outgoing:
        """The next entries, with results as they stand now. So a result is never newer than the lookup."""
        arguments = [ABANDONED_AFTER // MILLISECOND, ENTRIES_AT_ONCE]
        while (taken := self._namespace.run(TAKE, arguments)) is None:
            finish_work(self._namespace)
        if not taken:
            return Outgoing([])
        turn, entries = taken
        outgoing = Outgoing([entry for entry, _ in entries], turn)
        statuses: list[tuple[str, Status]] = []
        moved: list[str] = []
        for _, (kind, payload) in entries:
            if kind == b"statuses":
                statuses += zip(*msgspec.msgpack.decode(payload), strict=True)
            elif kind == b"news":
                news = msgspec.msgpack.decode(payload, type=News)
                moved += news.moved
                outgoing.events += news.events
            else:
                outgoing.corrections.append(msgspec.msgpack.decode(payload, type=Correction))
        told = {id for id, status in statuses if status in ("new", "updated", "moved")} if moved else set()
        statuses += [(id, "moved") for id in dict.fromkeys(moved) if id not in told]
        current = current_results(self._namespace, [id for id, _ in statuses])
        for result, (_, status) in zip(current, statuses, strict=True):
            # Where they disagree, the article has since been deleted or sent again, and a later entry says so.
            if (result.status == "deleted") == (status == "deleted"):
                result.status = status
                outgoing.results.append(result)
        return outgoing

    def overtaken(self, outgoing: Outgoing) -> bool:
        """Whether newer results may have reached Kafka before these, because entries were taken since."""
        return bool(self._namespace.client.hget(self._namespace.key("meta"), "taken") != outgoing.turn)

    def finish(self, outgoing: Outgoing) -> bool:
        """Once Kafka has it all. True if the outbox may hold more."""
        return bool(self._namespace.run(DONE, outgoing.entries))
