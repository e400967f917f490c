"""How to reach Kafka, and the names that newsfold uses there."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Literal, Self

from msgspec.structs import replace

from newsfold.stream.errors import UsageError
from newsfold.stream.settings import Settings, about

DEFAULT_RETENTION = timedelta(days=30)  # The service's, for a namespace that was never given one.
TOPIC = r"^[A-Za-z0-9._-]{1,184}\Z"  # Kafka allows 249 characters, and a namespace adds up to 65.


class KafkaSettings(Settings, frozen=True):
    kafka: Annotated[str, about("Brokers to contact first, as HOST:PORT, separated by commas.")] = "localhost:9092"
    kafka_tls: Annotated[bool, about("Use TLS. A --kafka-ca or --kafka-cert turns it on too.")] = False
    kafka_ca: Annotated[Path | None, about("PEM file of the authorities to trust in place of the system's.")] = None
    kafka_cert: Annotated[Path | None, about("PEM file of the client's certificate.")] = None
    kafka_key: Annotated[Path | None, about("PEM file of its unencrypted key, unless --kafka-cert holds it.")] = None
    kafka_user: Annotated[str | None, about("SASL user name.")] = None
    kafka_password: Annotated[str | None, about("SASL password.", secret=True)] = None
    kafka_mechanism: Annotated[
        Literal["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"],
        about("SASL mechanism. PLAIN sends the password itself, so use it with TLS."),
    ] = "SCRAM-SHA-512"

    input_topic: Annotated[tuple[str, ...], about("Topic of articles.", min_length=1)] = ("news.articles",)
    results_topic: Annotated[str, about("Topic of results.", pattern=TOPIC)] = "news.clusters"
    events_topic: Annotated[str, about("Topic of merges and splits.", pattern=TOPIC)] = "news.cluster-events"
    stories_topic: Annotated[
        str | None, about("Also publish each changed story to this topic, keyed by story id.", pattern=TOPIC)
    ] = None
    dead_letter_topic: Annotated[str, about("Topic of rejected messages.", pattern=TOPIC)] = "news.dead-letters"
    corrections_topic: Annotated[
        str, about("Journal of editors' corrections, shared by all namespaces.", pattern=TOPIC)
    ] = "news.corrections"
    group: Annotated[str, about("Consumer group.", min_length=1)] = "newsfold"
    start: Annotated[str, about("Where a first run begins: earliest, latest or an ISO 8601 time.")] = "earliest"
    partitions: Annotated[int, about("Partitions of a topic that newsfold creates.", ge=1)] = 4
    replication: Annotated[
        int | None, about("Replicas of a topic that newsfold creates. Default: the broker's.", ge=1)
    ] = None

    def __post_init__(self) -> None:
        if not all(re.fullmatch(r"\s*(\[[\w:.%]+\]|[\w.-]+)(:\d{1,5})?\s*", part) for part in self.kafka.split(",")):
            raise UsageError("--kafka must be HOST:PORT, or several separated by commas")
        if (self.kafka_user is None) != (self.kafka_password is None):
            raise UsageError("--kafka-user and --kafka-password go together")
        if self.kafka_key and not self.kafka_cert:
            raise UsageError("--kafka-key needs --kafka-cert")
        for name in self.input_topic:
            if not re.match(TOPIC, name):
                raise UsageError(f"--input-topic {name!r} may hold only letters, digits, '.', '_' and '-'")
        if len(set(self.topics)) < len(self.topics):
            raise UsageError("the input, results, events, stories, dead-letter and corrections topics must all differ")
        self.start_time()

    @property
    def topics(self) -> tuple[str, ...]:
        return *self.input_topic, *self.own_topics

    @property
    def own_topics(self) -> tuple[str, ...]:
        """Those that only the service writes to."""
        stories = [self.stories_topic] if self.stories_topic else []
        return self.results_topic, self.events_topic, *stories, self.dead_letter_topic, self.corrections_topic

    def start_time(self) -> datetime | None:
        """`start` if it is a time. One without an offset is in UTC."""
        if self.start in ("earliest", "latest"):
            return None
        try:
            time = datetime.fromisoformat(self.start)
        except ValueError:
            raise UsageError("--start must be earliest, latest or a time such as 2026-03-01T08:00+01:00") from None
        return time if time.tzinfo else time.replace(tzinfo=UTC)

    def for_namespace(self, namespace: str) -> Self:
        """These settings with the group and output topics of `namespace`, so that it can run beside the others."""
        if namespace == "default":
            return self
        own = ("group", "results_topic", "events_topic", "stories_topic", "dead_letter_topic")
        return replace(self, **{name: f"{value}.{namespace}" for name in own if (value := getattr(self, name))})


class ProduceSettings(Settings, frozen=True):
    rate: Annotated[float, about("Articles a second that `produce` sends at most. 0 is no limit.", ge=0)] = 0
