"""Lets one thread read and sketch while another waits for Redis."""

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


def mapped_ahead(function: Callable[[T], U], items: Iterable[T], threads: int) -> Generator[U]:
    """Like `map`, with each of the threads working on an item that is not asked for yet."""
    with ThreadPoolExecutor(threads) as pool:
        for future in prefetched((pool.submit(function, item) for item in items), threads + 1):
            yield future.result()


def prefetched(items: Iterable[T], ahead: int) -> Generator[T]:
    """The items, made on another thread and at most `ahead` early. Its exception is raised here."""
    made: SimpleQueue[tuple[T] | BaseException | None] = SimpleQueue()
    room, abandoned = threading.Semaphore(ahead - 1), threading.Event()

    def make() -> None:
        try:
            for item in items:
                made.put((item,))
                room.acquire()
                if abandoned.is_set():
                    return
            made.put(None)
        except BaseException as error:  # Even a SystemExit, or the caller would wait for ever.
            made.put(error)

    # A daemon, since it may be waiting on a pipe when the user interrupts.
    threading.Thread(target=make, daemon=True).start()
    try:
        while (entry := made.get()) is not None:
            if isinstance(entry, BaseException):
                raise entry
            room.release()
            yield entry[0]
    finally:
        abandoned.set()
        room.release()
