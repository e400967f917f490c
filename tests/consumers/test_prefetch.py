import itertools
import sys
import threading

import pytest

from newsfold.consumers.prefetch import mapped_ahead


def test_a_caller_that_stops_early_leaves_no_thread_holding_its_input():
    closed = threading.Event()

    def items():
        try:
            yield from itertools.count()
        finally:
            closed.set()

    before = set(threading.enumerate())
    mapped = mapped_ahead(str, items(), threads=1)
    assert next(mapped) == "0"
    started = set(threading.enumerate()) - before
    mapped.close()
    for thread in started:
        thread.join(5)
    assert not any(thread.is_alive() for thread in started)
    assert closed.is_set()


def test_an_input_that_exits_ends_its_caller_too():
    def items():
        yield 1
        sys.exit(3)

    with pytest.raises(SystemExit, match="3"):
        list(mapped_ahead(str, items(), threads=1))
