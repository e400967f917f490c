"""The headers that newsfold puts on messages."""

from newsfold.consumers.kafka.broker import Message, TopicPartition
from newsfold.consumers.kafka.consumer import Headers
from newsfold.stream.articles.rejected import Rejected

# The time of a message that was rejected and sent again, so that a deletion made meanwhile still covers it.
FIRST_SENT = "newsfold-first-sent"
FACTS = ("reason", "message", "topic", "partition", "offset")


def sent_at(message: Message) -> int:
    """In milliseconds since the epoch, or 0 if its producer did not say."""
    if message.headers and (first := dict(message.headers).get(FIRST_SENT)) and first[:15].isdigit():
        return int(first[:15])
    return max(0, message.timestamp or 0)


def letter_headers(message: Message, rejection: Rejected) -> Headers:
    """Why and where it was rejected, after the headers of its own that do not share a name with those."""
    values = rejection.reason, rejection.message, message.topic, message.partition, message.offset
    ours = dict(zip(FACTS, values, strict=True)) | {FIRST_SENT: sent_at(message)}
    own = [(name, value) for name, value in message.headers if name not in ours]
    return [*own, *((name, str(value).encode()) for name, value in ours.items())]


def origin(letter: Message) -> tuple[TopicPartition, int] | None:
    """Where a dead letter was read, unless it is not ours."""
    found = {name: value for name, value in letter.headers if value}
    try:
        return TopicPartition(found["topic"].decode(), int(found["partition"])), int(found["offset"])
    except (KeyError, ValueError):
        return None


def original_headers(letter: Message) -> Headers:
    return [(name, value) for name, value in letter.headers if name not in FACTS]
