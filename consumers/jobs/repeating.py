"""Runs a job over and over on a thread of its own, so that no batch waits for it."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from newsfold.state.connection import plain_errors
from newsfold.stream.errors import Unavailable

log = logging.getLogger(__name__)

MODEL_SECONDS = 0.2
STORY_SECONDS = 10.0
AFTER_FAILURE_SECONDS = 2.0
STOP_SECONDS = 2  # A job that takes longer is cut off, as a crash would cut it off.


@contextmanager
def repeating(
    url: str, step: Callable[[], object], rest: float, release: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Until the block ends, with `rest` seconds between steps. A Redis that is away is for others to report."""
    stop = threading.Event()

    def repeat() -> None:
        wait = 0.0
        while not stop.wait(wait):
            wait = max(rest, AFTER_FAILURE_SECONDS)
            try:
                with suppress(Unavailable), plain_errors(url):
                    step()
                    wait = rest
            except Exception:
                log.exception("a background job failed, and will be tried again")
        with suppress(Unavailable), plain_errors(url):
            release()

    thread = threading.Thread(target=repeat, name="newsfold-job", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        if thread is not threading.current_thread():  # The collector may close a forgotten index on any thread.
            thread.join(STOP_SECONDS)
