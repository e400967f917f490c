"""The one way to Kafka. Every failure comes out as a one-line `Unavailable` or `NewsfoldError`."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import partial
from typing import Any, Self, TypeVar

from kafka import ConsumerRebalanceListener, KafkaAdminClient, OffsetAndMetadata, OffsetSpec, TopicPartition, errors
from kafka.admin import ConfigResource
from kafka.protocol.consumer import OffsetTimestamp

from newsfold.consumers.kafka.connection import REPLY_SECONDS, Connection, OffsetOutOfRange
from newsfold.consumers.kafka.consumer import Consumer, Message
from newsfold.consumers.kafka.sender import Sender
from newsfold.consumers.kafka.settings import DEFAULT_RETENTION, KafkaSettings
from newsfold.consumers.kafka.topics import layouts
from newsfold.stream.clock import MILLISECOND
from newsfold.stream.errors import NewsfoldError, Unavailable

__all__ = [
    "Broker",
    "Consumer",
    "ConsumerRebalanceListener",
    "Message",
    "OffsetOutOfRange",
    "Offsets",
    "Sender",
    "TopicPartition",
]

ELECTION_SECONDS = 15  # A dead broker stays its partitions' leader until its session of 9 s is over.
RETRY_SECONDS = 0.2
READ_WAIT_MS = 100
READ_AT_ONCE = 5000
REFUSED_LAYOUTS = (errors.InvalidConfigurationError, errors.PolicyViolationError, errors.InvalidRequestError)

Offsets = dict[TopicPartition, int]
T = TypeVar("T")


class Broker:
    """Takes settings that are already resolved for a namespace. Threads may share it, but not its clients."""

    def __init__(self, settings: KafkaSettings, retention: timedelta | None = None) -> None:
        """The topics that it creates keep their messages for at least `retention`."""
        self.settings, self.retention = settings, retention or DEFAULT_RETENTION
        self._connection = Connection(settings)
        self.plain_errors = self._connection.plain_errors
        self._admin: Any = None
        self._lock = threading.RLock()

    @property
    def addresses(self) -> str:
        """A value for --kafka that names every broker met so far."""
        return ",".join(self._connection.addresses)

    def consumer(self, group: str | None) -> Consumer:
        return self._connection.open(partial(Consumer, self._connection), group_id=group)[0]

    def sender(self, gives_up: Callable[[], bool] = lambda: False) -> Sender:
        return Sender(self._connection, self.settings.dead_letter_topic, gives_up)

    @contextmanager
    def reading_from(self, starts: Offsets) -> Iterator[Consumer]:
        """A consumer outside any group, at these offsets."""
        with closing(self.consumer(None)) as consumer:
            consumer.assign(list(starts))
            for part, start in starts.items():
                consumer.seek(part, start)
            yield consumer

    def read(self, starts: Mapping[TopicPartition, int], ends: Mapping[TopicPartition, int]) -> Iterator[Message]:
        """The messages between these offsets."""
        if not (unread := {part: start for part, start in starts.items() if start < ends.get(part, 0)}):
            return
        with self.reading_from(unread) as consumer:
            heard = time.monotonic()
            while any(consumer.reached(part) < ends[part] for part in unread):
                for part, messages in consumer.poll(READ_WAIT_MS, READ_AT_ONCE).items():
                    yield from (message for message in messages if message.offset < ends[part])
                    heard = time.monotonic()
                if time.monotonic() > heard + 2 * ELECTION_SECONDS:
                    raise Unavailable(f"Kafka gives no messages of {next(iter(unread)).topic}")

    def ensure_topics(self, names: Iterable[str] | None = None) -> None:
        """Create those of `names`, by default all our topics, that are missing."""
        wanted = list(self.settings.topics if names is None else names)
        if missing := sorted(set(wanted) - set(self._describe(wanted))):
            for name in missing:
                self._ask(partial(self._create, name))
            self._ask(lambda admin: admin.wait_for_topics(missing, REPLY_SECONDS * 1000))

    def topic_ids(self, names: Iterable[str]) -> dict[str, str]:
        """The id of each topic that exists, or "None" if its broker gives none. One that is made again gets another."""
        return {name: str(topic.get("topic_id")) for name, topic in self._describe(names).items()}

    def kept_for(self, name: str) -> timedelta | None:
        """How long a topic keeps a message. None: for ever, or we may not know."""
        found = self._ask(lambda admin: admin.describe_configs([ConfigResource("topic", name)], config_filter="all"))
        configs = {key: config["value"] for key, config in found["topic"][name].items()}
        milliseconds = int(configs.get("retention.ms") or -1)
        return milliseconds * MILLISECOND if milliseconds >= 0 and configs.get("cleanup.policy") != "compact" else None

    def partitions(self, names: Iterable[str]) -> list[TopicPartition]:
        """Every partition of each topic that exists."""
        topics = self._describe(names).items()
        return sorted(TopicPartition(name, p["partition_index"]) for name, topic in topics for p in topic["partitions"])

    def first_offsets(self, names: Iterable[str]) -> Offsets:
        return self._offsets(names, OffsetSpec.EARLIEST)

    def end_offsets(self, names: Iterable[str]) -> Offsets:
        """For each partition of these topics, the offset after the last that a consumer can read."""
        return self._offsets(names, OffsetSpec.LATEST)

    def offsets_at(self, names: Collection[str], milliseconds: int) -> Offsets:
        """Where the messages from that time on begin."""
        ends, found = self.end_offsets(names), self._offsets(names, OffsetTimestamp(max(0, milliseconds)))
        return ends | {part: offset for part, offset in found.items() if offset >= 0}

    def start_offsets(self, names: Collection[str]) -> Offsets:
        """Where `--start` says that a first run begins in each partition of these topics."""
        if start := self.settings.start_time():
            return self.offsets_at(names, int(start.timestamp() * 1000))
        return self.first_offsets(names) if self.settings.start == "earliest" else self.end_offsets(names)

    def committed(self, group: str) -> Offsets:
        found = self._ask(lambda admin: admin.list_group_offsets(group))[group]
        return {part: answer.offset for part, answer in found.items()}

    def commit(self, group: str, offsets: Offsets) -> None:
        """For a group that has no members."""
        marked = {part: OffsetAndMetadata(offset, "", -1) for part, offset in offsets.items()}

        def alter(admin: Any) -> None:
            for error in set(admin.alter_group_offsets(group, marked).values()) - {errors.NoError}:
                raise error(f"group {group}")

        self._ask(alter)

    def close(self) -> None:
        admin, self._admin = self._admin, None
        if admin:
            admin.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self.close()

    def _ask(self, question: Callable[[Any], T]) -> T:
        """Ask through the admin client, and again while Kafka can be reached but has yet to replace a broker."""
        deadline = time.monotonic() + ELECTION_SECONDS
        with self._lock, self.plain_errors():
            while True:
                self._admin = self._admin or self._connection.open(KafkaAdminClient)[0]
                try:
                    return question(self._admin)
                except (errors.RetriableError, errors.Cancelled, errors.UnknownBrokerIdError):
                    self.close()  # A new client learns the brokers afresh, and has no backoff to sit out.
                    if time.monotonic() > deadline:
                        raise
                time.sleep(RETRY_SECONDS)

    def _create(self, name: str, admin: Any) -> None:
        for layout in layouts(self.settings, name, self.retention):
            [answer] = admin.create_topics({name: layout}, raise_errors=False)["topics"]
            if (error := errors.for_code(answer["error_code"])) not in REFUSED_LAYOUTS:
                break
        if issubclass(error, errors.RetriableError):
            raise error(f"topic {name}")
        if error not in (errors.NoError, errors.TopicAlreadyExistsError):
            cause = answer["error_message"] or error.__name__
            raise NewsfoldError(f"the topic {name} is missing and newsfold cannot create it: {cause}")

    def _describe(self, names: Iterable[str]) -> dict[str, Any]:
        def describe(names: list[str], admin: Any) -> dict[str, Any]:
            found = {}
            for topic in admin.describe_topics(names):
                if (error := errors.for_code(topic["error_code"])) is errors.NoError:
                    found[topic["name"]] = topic
                elif error is not errors.UnknownTopicOrPartitionError:
                    raise error(f"topic {topic['name']}")
            return found

        return self._ask(partial(describe, list(names)))

    def _offsets(self, names: Iterable[str], which: int) -> Offsets:
        wanted = dict.fromkeys(self.partitions(names), which)
        found = self._ask(lambda admin: admin.list_partition_offsets(wanted, "read_committed"))
        return {part: answer.offset for part, answer in found.items()}
