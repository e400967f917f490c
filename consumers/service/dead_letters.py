"""Sets rejected messages aside, up to a limit, so that a broken producer cannot quietly divert a whole topic."""

import logging
from collections import defaultdict, deque

from newsfold.consumers import metrics
from newsfold.consumers.kafka.broker import Message, Sender, TopicPartition
from newsfold.consumers.service.intake import Polled
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.errors import NewsfoldError

log = logging.getLogger(__name__)

WINDOW = 1000
LEAST_JUDGED = 100  # Fewer messages than this say too little about a producer.


class DeadLetters:
    def __init__(self, sender: Sender, topic: str, largest_share: float) -> None:
        self._sender = sender
        self._topic = topic
        self._largest_share = largest_share
        self._recent: defaultdict[TopicPartition, deque[bool]] = defaultdict(lambda: deque(maxlen=WINDOW))

    def send(self, polled: Polled, rejects: list[tuple[Message, Rejected]]) -> None:
        """Returns once Kafka has them."""
        self._check_share(polled, rejects)
        if not rejects:
            return
        for message, rejection in rejects:
            where = {"topic": message.topic, "partition": message.partition, "offset": message.offset}
            facts = {"reason": rejection.reason, "message": rejection.message, **where}
            headers = [(name, str(value).encode()) for name, value in facts.items()]
            self._sender.send(self._topic, message.key, message.value, headers)
        self._sender.flush()
        for message, rejection in rejects:
            log.warning("rejected %s/%d offset %d: %s", message.topic, message.partition, message.offset, rejection)
            metrics.REJECTS[rejection.reason].inc()

    def _check_share(self, polled: Polled, rejects: list[tuple[Message, Rejected]]) -> None:
        reasons = {(message.topic, message.partition, message.offset): why for message, why in rejects}
        for part, messages in polled.messages.items():
            recent = self._recent[part]
            ours = (
                [reasons.get((part.topic, part.partition, message.offset)) for message in messages]
                if rejects
                else [None] * len(messages)
            )
            recent.extend(map(bool, ours))
            if any(ours) and len(recent) >= LEAST_JUDGED and sum(recent) > self._largest_share * len(recent):
                metrics.PAUSED["dead_letters"].set(1)
                raise NewsfoldError(
                    f"stopped consuming: {sum(recent)} of the last {len(recent)} messages in {part.topic}/"
                    f"{part.partition} are rejected, such as: {next(filter(None, ours))}. Correct --field, or pass "
                    "--max-dead-letters 1 to send them all to the dead letters"
                )
