"""Sends dead letters back to the topics that they came from, each once."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from newsfold.consumers.kafka.broker import Broker, Message, Offsets, TopicPartition
from newsfold.consumers.kafka.sender import BATCH_BYTES, CUT
from newsfold.consumers.service.headers import origin, original_headers
from newsfold.consumers.service.messages import MessageReader
from newsfold.stream.errors import NotFound

Fate = Literal["sent", "superseded", "cut", "foreign"]
Place = tuple[TopicPartition, int]


def resend(broker: Broker, reader: MessageReader) -> Counter[Fate]:
    """Those that came since the last call. One that is still invalid becomes a dead letter again."""
    settings = broker.settings
    topic, group = settings.dead_letter_topic, f"{settings.group}.resend"
    if not (ends := broker.end_offsets([topic])):
        raise NotFound(f"there is no topic {topic}: check --kafka and --namespace")
    done = broker.committed(group)
    starts = {part: max(first, done.get(part, 0)) for part, first in broker.first_offsets([topic]).items()}
    latest = _latest_offsets(broker, reader, broker.read(starts, ends))
    fates: Counter[Fate] = Counter()
    seen: set[Place] = set()  # A crash can leave two letters for one message.
    with broker.sender() as sender:
        unflushed = 0
        for letter in broker.read(starts, ends):
            if not (place := origin(letter)) or place[0].topic not in settings.input_topic:
                fates["foreign"] += 1
            elif CUT in dict(letter.headers):
                fates["cut"] += 1
            elif latest.get((place[0], letter.key), -1) > place[1]:
                fates["superseded"] += 1
            elif place not in seen:
                seen.add(place)
                fates["sent"] += 1
                sender.send(place[0].topic, letter.key, letter.value, original_headers(letter))
                if (unflushed := unflushed + len(letter.value or b"")) > BATCH_BYTES:
                    sender.flush()
                    unflushed = 0
        sender.flush()
    broker.commit(group, ends)
    return fates


def _latest_offsets(
    broker: Broker, reader: MessageReader, letters: Iterable[Message]
) -> dict[tuple[TopicPartition, bytes | None], int]:
    """Where the articles that these letters are keyed by were last sent or deleted. No letter may undo that."""
    keys: set[bytes] = set()
    earliest: Offsets = {}
    for letter in letters:
        if letter.key and (place := origin(letter)):
            keys.add(letter.key)
            earliest[place[0]] = min(place[1], earliest.get(place[0], place[1]))
    topics = broker.settings.input_topic
    starts = {
        part: max(first, earliest[part]) for part, first in broker.first_offsets(topics).items() if part in earliest
    }
    return {
        (TopicPartition(message.topic, message.partition), message.key): message.offset
        for message in broker.read(starts, broker.end_offsets(topics))
        if message.key in keys and reader.is_keyed_by_id(message)
    }
