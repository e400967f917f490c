"""Reads and sketches files in a second process, which begins while the first is still loading its code.

The two then have an interpreter lock each.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection

import msgspec

from newsfold.consumers.files.read import Reader, Tally
from newsfold.consumers.pipeline.arrivals import Arrival, Sketched, Sketching, arriving
from newsfold.consumers.prefetch import mapped_ahead, prefetched
from newsfold.stream.articles.article import Article
from newsfold.stream.clock import now
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.errors import NewsfoldError
from newsfold.stream.kernels import cache

BATCHES_AHEAD = 3

_encode, _decode = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Arrival).decode

Begin = Callable[[Sketching], Iterator[Arrival]]


@contextmanager
def reading_ahead(reader: Reader, size: int) -> Iterator[Begin]:
    """Enter it before any thread starts. Nothing is read until what it gives is called."""
    # On macOS the system's libraries crash in a copy of a process, and with one core a copy gains nothing.
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2:
        yield lambda _: arriving(reader.batches(size), now())
        return
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=_work, args=(reader, size, theirs), name="reader")
    with theirs:
        process.start()
    try:
        yield partial(_begin, reader, ours)
    finally:
        process.kill()
        process.join()


def _begin(reader: Reader, pipe: Connection, sketching: Sketching) -> Iterator[Arrival]:
    with suppress(OSError):  # It has ended, and may have said why.
        pipe.send(sketching)
    return _received(reader, pipe)


def _received(reader: Reader, pipe: Connection) -> Iterator[Arrival]:
    """Brings `reader` up to date with its copy on the way."""
    while True:
        try:
            message = pipe.recv()
        except (EOFError, OSError):
            raise NewsfoldError("the process that reads the files was killed, perhaps for lack of memory") from None
        match message:
            case "compiling":
                cache.announce()
            case logging.LogRecord():
                logging.getLogger(message.name).handle(message)
            case Exception():
                raise message
            case Tally() as tally, bytes(packed):
                reader.tally = tally
                yield _decode(packed)
            case tally, notes:
                reader.tally, reader.notes = tally, notes
                return


def _work(reader: Reader, size: int, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The first process hears the terminal's Ctrl-C too.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # The first process prints the log, since a progress bar may have taken its standard error over.
    logging.basicConfig(handlers=[sender := _Sender(pipe)], force=True)
    cache.log.disabled = True  # The first announces it, once for both.
    cache.on_first_compile.append(partial(sender.send, "compiling"))
    try:
        for packed in _packed(reader.batches(size), pipe):
            sender.send((reader.tally, packed))
        sender.send((reader.tally, reader.notes))
    except Exception as error:
        error.add_note(traceback.format_exc())  # Pickling drops the traceback.
        sender.send(error)


def _packed(batches: Iterator[list[Article]], pipe: Connection) -> Iterator[bytes]:
    from newsfold.stream.copies.text import TextSimilarity

    TextSimilarity(CopySettings()).sketch([Article("", "Loads the kernels while Redis starts")], [0])
    copies, made_in, needs_texts, threads = pipe.recv()
    # Keywords depend on the articles before, and on files that the namespace may hold.
    similarity = TextSimilarity(copies, made_in) if copies.similarity == "text" else None

    def pack(arrival: Arrival) -> bytes:
        if similarity:
            arrival.sketched = Sketched.of(arrival.articles, arrival.received, similarity)
            for article in () if needs_texts else arrival.articles:
                article.text = ""  # It would take longer to send than all the rest.
        return _encode(arrival)

    arrivals = arriving(batches, now())
    return prefetched(map(pack, arrivals), BATCHES_AHEAD) if threads == 1 else mapped_ahead(pack, arrivals, threads)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(1)


class _Sender(logging.Handler):
    """For any thread."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self._pipe, self._sending = pipe, threading.Lock()

    def send(self, message: object) -> None:
        with self._sending:
            self._pipe.send(message)

    def emit(self, record: logging.LogRecord) -> None:
        record.msg, record.args, record.exc_info = record.getMessage(), None, None  # Those may not be picklable.
        self.send(record)
