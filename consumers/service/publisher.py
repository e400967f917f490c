"""Carries the outbox to Kafka, and sees to it that each article's last result there is its current one."""

from collections.abc import Iterator
from contextlib import closing

import msgspec

from newsfold.consumers import metrics
from newsfold.consumers.kafka.broker import Broker, Message, Sender, TopicPartition
from newsfold.consumers.service.messages import Journaled
from newsfold.state.graph.link import Change
from newsfold.state.namespace import Namespace
from newsfold.state.outbox.outbox import Mail, Outbox
from newsfold.stream.errors import Unavailable
from newsfold.stream.results import Result

SCAN_WAIT_MS = 200
SCAN_PATIENCE = 50  # Empty polls in a row.

encode = msgspec.json.Encoder().encode
decode_result = msgspec.json.Decoder(Result).decode


class Publisher:
    def __init__(self, namespace: Namespace, broker: Broker, sender: Sender) -> None:
        self._name = namespace.name
        self._outbox = Outbox(namespace)
        self._broker = broker
        self._sender = sender
        self._topics = broker.settings

    def drain(self, blank: Change) -> None:
        more = True
        while more and (mail := self._outbox.take()).entries:
            self._send(mail)
            more = self._outbox.finish(mail, blank)
            metrics.RESULTS_PUBLISHED.inc(len(mail.results))
            metrics.ARTICLES["moved"].inc(sum(result.status == "moved" for result in mail.results))
            metrics.DUPLICATES.inc(sum(result.is_duplicate and result.status == "new" for result in mail.results))
            for event in mail.events:
                metrics.CLUSTER_EVENTS[event.event].inc()

    def marks(self) -> str:
        """The end of the results topic, to be stored with the offsets."""
        ends = self._broker.end_offsets([self._topics.results_topic])
        return encode({part.partition: offset for part, offset in ends.items()}).decode()

    def repair(self, marks: list[dict[int, int]], blank: Change) -> None:
        """Results past the stored marks may rest on writes that Redis has lost. Outrank those that are wrong."""
        last: dict[str, Result] = {}
        highest: dict[str, Result] = {}
        for message in self._since(marks) if marks else ():
            try:
                result = decode_result(message.value or b"")
            except ValueError:
                continue  # Not one of ours.
            last[result.id] = result
            highest[result.id] = max(result, highest.get(result.id, result), key=lambda r: r.version or 0)
        outranking = [result for id, result in highest.items() if result is not last[id]]
        self._outbox.requeue_outdated([*last.values(), *outranking], blank)

    def _send(self, mail: Mail) -> None:
        send, topics = self._sender.send, self._topics
        for result in mail.results:
            send(topics.results_topic, result.id.encode(), encode(result))
        for event in mail.events:
            send(topics.events_topic, event.cluster_id.encode(), encode(event))
        for correction in mail.corrections:
            entry = Journaled(correction.action, correction.ids, correction.at, self._name)
            send(topics.corrections_topic, entry.key, encode(entry))
        self._sender.flush()

    def _since(self, marks: list[dict[int, int]]) -> Iterator[Message]:
        topic = self._topics.results_topic
        firsts, ends = self._broker.first_offsets([topic]), self._broker.end_offsets([topic])
        starts = {part: max(firsts[part], min(mark.get(part.partition, 0) for mark in marks)) for part in ends}
        unread: set[TopicPartition] = {part for part in ends if starts[part] < ends[part]}
        if not unread:
            return
        with closing(self._broker.consumer(None)) as consumer:
            consumer.assign(unread)
            for part in unread:
                consumer.seek(part, starts[part])
            silent = 0
            while any(consumer.position(part) < ends[part] for part in unread):
                found = consumer.poll(SCAN_WAIT_MS, 5000)
                silent = 0 if found else silent + 1
                if silent > SCAN_PATIENCE:
                    raise Unavailable(f"cannot read {topic}")
                for messages in found.values():
                    yield from messages
