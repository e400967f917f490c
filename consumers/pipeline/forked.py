"""Applies batches in a second process, so that reading and sketching need not share the interpreter lock with that."""

import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing.connection import Connection

import msgspec

from newsfold.consumers.pipeline.batch import Batch, Outcome, Prepared
from newsfold.consumers.pipeline.overlap import apply_overlapping
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.consumers.prefetch import prefetched
from newsfold.stream.errors import NewsfoldError

BATCHES_AHEAD = 4

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(tuple[Batch, list[bytes], list[bytes], list[bytes]]).decode


def can_fork(pipeline: Pipeline) -> bool:
    """The copy must learn nothing that this process needs later. On macOS, the system's libraries crash in one."""
    has_state = pipeline.enricher or not pipeline.similarity.repeatable
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1 and not has_state


def apply_forked(pipeline: Pipeline, batches: Iterable[Prepared]) -> list[Outcome]:
    """Each batch's outcome. No other thread may be running yet."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=_apply, args=(pipeline, theirs, ours))
    with theirs:
        process.start()
    try:
        try:
            for prepared in batches:
                if not _sent(ours, _packed(prepared)):
                    break
        finally:  # What was read before a fault in the input is still stored.
            _sent(ours, b"")
            reply = _reply(ours)
    finally:
        ours.close()
        process.kill()
        process.join()
    if isinstance(reply, Exception):
        raise reply
    return reply


def _packed(prepared: Prepared) -> bytes:
    for article in prepared.batch.articles:
        article.text = ""  # It is sketched, and would take longer to send than all the rest.
    return _encode((prepared.batch, prepared.refs, prepared.bands, prepared.bodies))


def _unpacked(packed: bytes) -> Prepared:
    batch, refs, bands, bodies = _decode(packed)
    return Prepared(batch, [article.id for article in batch.articles], refs, bands, bodies, None)


def _sent(pipe: Connection, packed: bytes) -> bool:
    try:
        pipe.send_bytes(packed)
    except ConnectionError:  # The reply says why.
        return False
    return True


def _reply(pipe: Connection) -> list[Outcome] | Exception:
    try:
        reply: list[Outcome] | Exception = pipe.recv()
    except (EOFError, OSError):
        return NewsfoldError("the process that stores the articles was killed, perhaps for lack of memory")
    return reply


def _apply(pipeline: Pipeline, pipe: Connection, other_end: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The first process hears the terminal's Ctrl-C too.
    other_end.close()  # Or this one would outlive a first process that is killed.
    reply: list[Outcome] | Exception
    try:
        batches = map(_unpacked, prefetched(iter(pipe.recv_bytes, b""), BATCHES_AHEAD))
        reply = [outcome for _, outcome in apply_overlapping(pipeline, batches)]
    except Exception as error:
        error.add_note(traceback.format_exc())  # Pickling drops the traceback.
        reply = error
    with suppress(ConnectionError):
        pipe.send(reply)
