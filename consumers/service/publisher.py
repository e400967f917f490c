"""Carries the outbox to Kafka while the next batch is applied, and sees to it that each last result is current."""

from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

import msgspec
import numpy as np

from newsfold.consumers import metrics
from newsfold.consumers.kafka.broker import Broker, Sender
from newsfold.state.namespace import Namespace
from newsfold.state.outbox.outbox import Outbox, Outgoing
from newsfold.state.outbox.outdated import requeue_outdated
from newsfold.stream.clock import now
from newsfold.stream.corrections import journal_message
from newsfold.stream.results import Result

encode = msgspec.json.Encoder().encode
decode_result = msgspec.json.Decoder(Result).decode


class Publisher:
    def __init__(self, namespace: Namespace, broker: Broker, sender: Sender) -> None:
        self._namespace, self._outbox = namespace, Outbox(namespace)
        self._broker, self._sender, self._topics = broker, sender, broker.settings
        self._thread = ThreadPoolExecutor(1, "publisher")
        self._drains: deque[Future[None]] = deque()

    def publish(self, received: Sequence[int] = ()) -> None:
        """Begin on all that is in the outbox. `received` has the times of the messages that this answers."""
        self._drains.append(self._thread.submit(self._drain, received))

    def catch_up(self, behind: int = 0) -> None:
        """Wait until at most this many calls of `publish` are unfinished, and raise what any of them met."""
        while self._drains and (len(self._drains) > behind or self._drains[0].done()):
            self._drains.popleft().result()

    def abandon(self) -> None:
        """Wait for the send that is under way, however it ends. The rest stays in the outbox."""
        wait([drain for drain in reversed(self._drains) if not drain.cancel()])
        self._drains.clear()

    def close(self) -> None:
        self._thread.shutdown()

    def repair(self, marks: list[dict[int, int]]) -> None:
        """Results past the stored marks may rest on writes that Redis has lost. Outrank those that are wrong."""
        if not marks:
            return
        topics = [self._topics.results_topic]
        starts = {
            part: max(first, min(mark.get(part.partition, 0) for mark in marks))
            for part, first in self._broker.first_offsets(topics).items()
        }
        last: dict[str, Result] = {}
        highest: dict[str, Result] = {}
        for message in self._broker.read(starts, self._broker.end_offsets(topics)):
            try:
                result = decode_result(message.value or b"")
            except ValueError:
                continue  # Not one of ours.
            last[result.id] = result
            highest[result.id] = max(result, highest.get(result.id, result), key=lambda r: r.version or 0)
        outranking = [result for id, result in highest.items() if result is not last[id]]
        requeue_outdated(self._namespace, [*last.values(), *outranking])

    def _drain(self, received: Sequence[int]) -> None:
        more = True
        while more and (outgoing := self._outbox.take()).entries:
            with metrics.timed("produce"):
                self._send(outgoing)
            if self._outbox.overtaken(outgoing):
                requeue_outdated(self._namespace, outgoing.results)
            more = self._outbox.finish(outgoing)
            _count(outgoing)
        if received:
            metrics.observe_latencies((now() - np.array(received)) / 1000)

    def _send(self, outgoing: Outgoing) -> None:
        send, topics = self._sender.send, self._topics
        for result in outgoing.results:
            send(topics.results_topic, result.id.encode(), encode(result))
        for event in outgoing.events:
            send(topics.events_topic, event.cluster_id.encode(), encode(event))
        for correction in outgoing.corrections:
            send(topics.corrections_topic, *journal_message(correction, self._namespace.name))
        self._sender.flush()


def _count(outgoing: Outgoing) -> None:
    kinds = Counter([(result.status, result.is_duplicate) for result in outgoing.results])
    metrics.RESULTS_PUBLISHED.inc(len(outgoing.results))
    metrics.ARTICLES["moved"].inc(kinds["moved", False] + kinds["moved", True])
    metrics.DUPLICATES.inc(kinds["new", True])
    for event, count in Counter(event.event for event in outgoing.events).items():
        metrics.CLUSTER_EVENTS[event].inc(count)
