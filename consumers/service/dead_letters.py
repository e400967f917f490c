"""Sets rejected messages aside, with all that `newsfold resend` needs to bring them back."""

import logging
import time
from collections import Counter, defaultdict, deque
from itertools import takewhile

from newsfold.consumers import metrics
from newsfold.consumers.kafka.broker import Broker, Sender, TopicPartition
from newsfold.consumers.service.headers import letter_headers
from newsfold.consumers.service.intake import Polled
from newsfold.consumers.service.messages import Decoded, MessageReader
from newsfold.consumers.service.settings import Plan
from newsfold.state.partitions import Partitions
from newsfold.stream.errors import NewsfoldError

log = logging.getLogger(__name__)

WINDOW = 1000
LEAST_JUDGED = 100  # Fewer messages than this say too little about a producer.
LOGGED_OF_A_BATCH = 20
SEARCH_SECONDS = 120  # For a valid article. Well within the time after which the group gives a worker up.


class DeadLetters:
    def __init__(self, broker: Broker, sender: Sender, plan: Plan) -> None:
        self._broker, self._sender, self._plan = broker, sender, plan
        self._largest_share = plan.service.max_dead_letters
        self._recent: defaultdict[TopicPartition, deque[bool]] = defaultdict(lambda: deque(maxlen=WINDOW))
        self._rejected: Counter[str] = Counter()
        self._proven: set[str] = set()  # The topics that are known to have given a valid article.

    def send(self, polled: Polled, decoded: Decoded, partitions: Partitions) -> None:
        """Returns once Kafka has them. Raises, with none sent, if the service should stop instead."""
        for topic in decoded.topics - self._proven:
            self._prove(topic, partitions)
        if self._largest_share is None:
            self._check_topics(decoded, partitions)
        else:
            self._check_share(polled, decoded, self._largest_share)
        if not decoded.rejects:
            return
        for message, rejection in decoded.rejects:
            headers = letter_headers(message, rejection)
            self._sender.send(self._plan.kafka.dead_letter_topic, message.key, message.value, headers)
        self._sender.flush()
        for message, rejection in decoded.rejects[:LOGGED_OF_A_BATCH]:
            log.warning("rejected %s/%d offset %d: %s", message.topic, message.partition, message.offset, rejection)
        if more := len(decoded.rejects[LOGGED_OF_A_BATCH:]):
            log.warning("rejected %d more, whose reasons are in %s", more, self._plan.kafka.dead_letter_topic)
        for _, rejection in decoded.rejects:
            metrics.REJECTS[rejection.reason].inc()

    def _check_topics(self, decoded: Decoded, partitions: Partitions) -> None:
        """A topic without a single valid article is the wrong topic, or wrongly mapped."""
        for message, rejection in decoded.rejects:
            if (topic := message.topic) in self._proven or topic not in self._plan.kafka.input_topic:
                continue
            self._rejected[topic] += 1
            if self._rejected[topic] >= LEAST_JUDGED:
                if not (partitions.is_proven(topic) or self._holds_an_article(topic)):
                    raise _stop(f"{topic} has never given a valid article, only such as: {rejection}")
                self._prove(topic, partitions)

    def _prove(self, topic: str, partitions: Partitions) -> None:
        partitions.prove(topic)
        self._proven.add(topic)

    def _holds_an_article(self, topic: str) -> bool:
        messages = self._broker.read(self._broker.first_offsets([topic]), self._broker.end_offsets([topic]))
        reader, deadline = MessageReader(self._plan.inputs, self._plan.registry), time.monotonic() + SEARCH_SECONDS
        found = any(map(reader.holds_article, takewhile(lambda _: time.monotonic() < deadline, messages)))
        return found or time.monotonic() >= deadline

    def _check_share(self, polled: Polled, decoded: Decoded, largest_share: float) -> None:
        reasons = {id(message): why for message, why in decoded.rejects}
        for part, messages in polled.messages.items():
            recent, ours = self._recent[part], [reasons.get(id(message)) for message in messages]
            recent.extend(map(bool, ours))
            if any(ours) and len(recent) >= LEAST_JUDGED and sum(recent) > largest_share * len(recent):
                raise _stop(
                    f"{sum(recent)} of the last {len(recent)} messages in {part.topic}/{part.partition} are rejected, "
                    f"such as: {next(filter(None, ours))}"
                )


def _stop(cause: str) -> NewsfoldError:
    metrics.PAUSED["dead_letters"].set(1)
    fix = "Correct --field, or pass --max-dead-letters 1 to send them all to the dead letters"
    return NewsfoldError(f"stopped consuming: {cause}. {fix}")
