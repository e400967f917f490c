"""Polls feeds side by side, each when it is due, and hands on what is new."""

import heapq
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

from newsfold.consumers.feeds.subscription import Subscription
from newsfold.stream.articles.article import Article
from newsfold.stream.errors import Unavailable

log = logging.getLogger(__name__)

AT_ONCE = 32
SAME_HOST_SECONDS = 0.5  # Between the first requests for one host's feeds, which then keep their distance.
CHECK_SECONDS = 0.1  # How soon a stop is noticed.
RETRY_SECONDS = 5


def follow(
    feeds: Sequence[Subscription], deliver: Callable[[list[Article]], object], stop: threading.Event, *, once: bool
) -> None:
    """Until `stop`. `deliver` is called after each poll, on this thread; while it is `Unavailable`, polling waits."""
    for feed, articles in _polls(feeds, stop, once=once):
        while not stop.is_set():
            try:
                deliver(articles)
                log.log(logging.INFO if articles else logging.DEBUG, "%s: %d new or changed", feed.name, len(articles))
                break
            except Unavailable as error:
                if once:
                    raise
                log.warning("paused: %s", error)
                stop.wait(RETRY_SECONDS)


def _polls(
    feeds: Sequence[Subscription], stop: threading.Event, *, once: bool
) -> Iterator[tuple[Subscription, list[Article]]]:
    due, earlier = [], Counter[str]()
    for number, feed in enumerate(feeds):
        due.append((time.monotonic() + earlier[feed.host] * SAME_HOST_SECONDS, number))
        earlier[feed.host] += 1
    heapq.heapify(due)
    finished: SimpleQueue[tuple[int, list[Article]]] = SimpleQueue()
    running = 0

    def poll(number: int) -> None:
        finished.put((number, feeds[number].poll()))

    while (due or running) and not stop.is_set():
        while due and due[0][0] <= time.monotonic() and running < AT_ONCE:
            # A daemon, so that a stop need not wait for a slow server.
            threading.Thread(target=poll, args=[heapq.heappop(due)[1]], name="newsfold-feed", daemon=True).start()
            running += 1
        with suppress(Empty):
            number, articles = finished.get(timeout=CHECK_SECONDS)
            running -= 1
            if not once:
                heapq.heappush(due, (time.monotonic() + feeds[number].rest, number))
            yield feeds[number], articles
