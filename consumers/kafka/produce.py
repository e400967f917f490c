"""Feeds keyed messages to a topic."""

import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Full, Queue
from typing import NamedTuple

from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.kafka.sender import Sender, TooLarge
from newsfold.stream.errors import NewsfoldError

Pair = tuple[bytes, bytes]  # Key and value.

# Tells the service to leave its own --field mapping aside, so that one settings file can serve both commands.
ALREADY_MAPPED = ("newsfold-fields", b"standard")
MOST_WAITING = 2000
CHECK_SECONDS = 0.1  # How soon a reader that waits for room notices that sending has failed.
CATCH_UP_SECONDS = 0.1  # After a longer stall, the rate holds rather than being made up in a burst.


class Produced(NamedTuple):
    sent: int
    too_large: list[bytes]  # The keys of those that the topic refused.


def produce(broker: Broker, topic: str, messages: Iterable[Pair], rate: float | None = None) -> Produced:
    """Send each (key, value), at most `rate` a second. Creates a missing topic.

    A thread sends whatever is waiting, so a message from a slow pipe never waits for the next.
    """
    broker.ensure_topics([topic])
    waiting: Queue[Pair | None] = Queue(MOST_WAITING)
    interrupted = threading.Event()
    with broker.sender(interrupted.is_set) as sender, ThreadPoolExecutor(1) as thread:
        sending = thread.submit(_send, sender, topic, waiting)

        def hand_over(message: Pair | None) -> bool:
            while not sending.done():
                with suppress(Full):
                    waiting.put(message, timeout=CHECK_SECONDS)
                    return True
            return False

        try:
            all(map(hand_over, _paced(messages, rate) if rate else messages))
            hand_over(None)
            return sending.result()
        except KeyboardInterrupt:
            interrupted.set()
            raise
        finally:
            hand_over(None)


def _paced(messages: Iterable[Pair], rate: float) -> Iterator[Pair]:
    due = time.monotonic()
    for message in messages:
        if (early := due - time.monotonic()) > 0:
            time.sleep(early)
        yield message
        due = max(due, time.monotonic() - CATCH_UP_SECONDS) + 1 / rate


def _send(sender: Sender, topic: str, waiting: Queue[Pair | None]) -> Produced:
    is_open = True
    too_large: list[bytes] = []
    while is_open:
        batch = [waiting.get(), *(waiting.get() for _ in range(waiting.qsize()))]
        is_open = batch[-1] is not None
        for key, value in filter(None, batch):
            sender.send(topic, key, value, [ALREADY_MAPPED])
        try:
            sender.flush()
        except TooLarge as error:
            too_large += filter(None, error.keys)
        except NewsfoldError as error:
            again = "sending them all again does no harm"
            raise type(error)(f"{error}. Sent {sender.delivered:,} articles to {topic} before; {again}") from None
    return Produced(sender.delivered, too_large)
