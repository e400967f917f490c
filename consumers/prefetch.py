"""Lets one thread read and sketch while another waits for Redis."""

import threading
from collections.abc import Generator, Iterable
from queue import SimpleQueue
from typing import TypeVar

T = TypeVar("T")


def prefetch(items: Iterable[T], ahead: int) -> Generator[T]:
    """The items, made on another thread and at most `ahead` early. Its exception is raised here."""
    made: SimpleQueue[tuple[T] | Exception | None] = SimpleQueue()
    room = threading.Semaphore(ahead - 1)

    def make() -> None:
        try:
            for item in items:
                made.put((item,))
                room.acquire()
            made.put(None)
        except Exception as error:
            made.put(error)

    # A daemon, since it may be waiting on a pipe when the user interrupts.
    threading.Thread(target=make, daemon=True).start()
    while (entry := made.get()) is not None:
        if isinstance(entry, Exception):
            raise entry
        room.release()
        yield entry[0]
