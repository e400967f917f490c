"""Looks at Kafka's topics once a second, on a thread, so that no batch waits for the answer."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import msgspec

from newsfold.consumers.kafka.broker import Broker, Offsets
from newsfold.consumers.service.origins import Origins

LOOK_SECONDS = 1
LATE_SECONDS = 2  # A look that takes longer is waited for, so that the worker says that Kafka is slow.


class Look(NamedTuple):
    ends: Offsets
    marks: str  # The end of the results topic, to be stored with the offsets. See Partitions.published.


class Lookout:
    def __init__(self, broker: Broker, origins: Origins) -> None:
        self._broker, self._origins = broker, origins
        self._thread = ThreadPoolExecutor(1, "lookout")
        self._looking: Future[Look] | None = None
        self._since = 0.0

    def look_now(self) -> Look:
        """One that began earlier is void."""
        self._looking, self._since = None, time.monotonic()
        return self._look()

    def due(self) -> Look | None:
        """Begin a look if it is time, or give the one that has ended."""
        passed = time.monotonic() - self._since
        if not self._looking and passed > LOOK_SECONDS:
            self._looking, self._since = self._thread.submit(self._look), time.monotonic()
        elif self._looking and (self._looking.done() or passed > LATE_SECONDS):
            looking, self._looking = self._looking, None
            return looking.result()
        return None

    def close(self) -> None:
        self._thread.shutdown()

    def _look(self) -> Look:
        self._origins.check()
        results = self._broker.settings.results_topic
        ends = self._broker.end_offsets([*self._origins.topics, results])
        marks = {part.partition: offset for part, offset in ends.items() if part.topic == results}
        return Look(ends, msgspec.json.encode(marks).decode())
