"""Admits one batch while a thread indexes the one before and another links an earlier one, to keep Redis busy."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from newsfold.consumers.pipeline.admit import Admission
from newsfold.consumers.pipeline.batch import Outcome, Prepared
from newsfold.consumers.pipeline.pipeline import Indexed, Pipeline

UNDER_WAY = 2


class Leg(NamedTuple):
    prepared: Prepared
    admission: Admission
    outcome: Future[Outcome]


def relay(pipeline: Pipeline, batches: Iterable[Prepared]) -> Iterator[tuple[Prepared, Outcome]]:
    """Each batch, with the outcome that applying them one after another would give."""
    legs: deque[Leg] = deque()

    def link(prepared: Prepared, admission: Admission, indexed: Future[Indexed]) -> Outcome:
        return pipeline.link(prepared, admission, indexed.result())

    def finish(leaving: int) -> Iterator[tuple[Prepared, Outcome]]:
        while len(legs) > leaving:
            leg = legs.popleft()
            yield leg.prepared, leg.outcome.result()

    with ThreadPoolExecutor(1) as indexer, ThreadPoolExecutor(1) as linker:
        for prepared in batches:
            admission = pipeline.admit(prepared)
            if any(_interfere(leg, prepared, admission) for leg in legs):
                yield from finish(0)
                admission = pipeline.admit(prepared)
            indexed = indexer.submit(pipeline.index, prepared, admission)
            legs.append(Leg(prepared, admission, linker.submit(link, prepared, admission, indexed)))
            yield from finish(UNDER_WAY)
        yield from finish(0)


def _interfere(earlier: Leg, prepared: Prepared, admission: Admission) -> bool:
    """Whether the later batch depends on what linking the earlier one changes."""
    return bool(earlier.admission.leaving or admission.leaving or earlier.admission.writes.keys() & prepared.ids)
