"""Lets the namespace know that a service is running, whatever its workers are doing."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from newsfold.state.connection import plain_errors
from newsfold.state.namespace import Namespace
from newsfold.state.partitions import recorded_gaps
from newsfold.state.presence import announce, withdraw
from newsfold.stream.errors import NewsfoldError

ANNOUNCE_SECONDS = 1
STOP_SECONDS = 2


@contextmanager
def attending(namespace: Namespace, url: str) -> Iterator[list[str]]:
    """Gives a list of the namespace's gaps, which it keeps current. The workers report any trouble with Redis."""
    stop = threading.Event()
    gaps: list[str] = []

    def attend() -> None:
        while not stop.is_set():
            with suppress(NewsfoldError), plain_errors(url):
                announce(namespace)
                gaps[:] = map(str, recorded_gaps(namespace))
            stop.wait(ANNOUNCE_SECONDS)
        with suppress(NewsfoldError), plain_errors(url):
            withdraw(namespace)

    (thread := threading.Thread(target=attend, daemon=True)).start()
    try:
        yield gaps
    finally:
        stop.set()
        thread.join(STOP_SECONDS)
