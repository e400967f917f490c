"""Feeds keyed messages to a topic."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Full, Queue
from typing import NamedTuple

from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.kafka.sender import TooLarge

Keyed = tuple[bytes, bytes]

# Tells the service to leave its own --field mapping aside, so that one settings file can serve both commands.
ALREADY_MAPPED = ("newsfold-fields", b"standard")
MOST_WAITING = 2000
CHECK_SECONDS = 0.1  # How soon a reader that waits for room notices that sending has failed.
CATCH_UP_SECONDS = 0.1  # After a longer stall, the rate holds rather than being made up in a burst.


class Produced(NamedTuple):
    sent: int
    too_large: list[bytes]  # The keys of those that the topic refused.


def produce(broker: Broker, topic: str, messages: Iterable[Keyed], rate: float | None = None) -> Produced:
    """Send each (key, value), at most `rate` a second. Creates a missing topic.

    A thread sends whatever is waiting, so a message from a slow pipe never waits for the next.
    """
    broker.ensure_topics([topic])
    waiting: Queue[Keyed | None] = Queue(MOST_WAITING)
    with ThreadPoolExecutor(1) as thread:
        sending = thread.submit(_send, broker, topic, waiting)

        def hand_over(message: Keyed | None) -> bool:
            while not sending.done():
                with suppress(Full):
                    waiting.put(message, timeout=CHECK_SECONDS)
                    return True
            return False

        try:
            all(map(hand_over, _paced(messages, rate) if rate else messages))
        finally:
            hand_over(None)
        return sending.result()


def _paced(messages: Iterable[Keyed], rate: float) -> Iterator[Keyed]:
    due = time.monotonic()
    for message in messages:
        if (early := due - time.monotonic()) > 0:
            time.sleep(early)
        yield message
        due = max(due, time.monotonic() - CATCH_UP_SECONDS) + 1 / rate


def _send(broker: Broker, topic: str, waiting: Queue[Keyed | None]) -> Produced:
    count, is_open = 0, True
    too_large: list[bytes] = []
    with broker.sender() as sender:
        while is_open:
            batch = [waiting.get(), *(waiting.get() for _ in range(waiting.qsize()))]
            is_open = batch[-1] is not None
            for key, value in filter(None, batch):
                sender.send(topic, key, value, [ALREADY_MAPPED])
                count += 1
            try:
                sender.flush()
            except TooLarge as error:
                too_large += filter(None, error.keys)
    return Produced(count - len(too_large), too_large)
