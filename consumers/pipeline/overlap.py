"""Gives each step a thread and a batch of its own, so that Redis always has work waiting."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from newsfold.consumers.pipeline.admit import Admission
from newsfold.consumers.pipeline.batch import Outcome, Prepared
from newsfold.consumers.pipeline.pipeline import Pipeline

MOST_UNDER_WAY = 4
JUDGING_THREADS = 2  # One compares while the other waits its turn to fetch sketches. Their order changes nothing.


class UnderWay(NamedTuple):
    prepared: Prepared
    admission: Admission
    outcome: Future[Outcome]


def apply_overlapping(pipeline: Pipeline, batches: Iterable[Prepared]) -> Iterator[tuple[Prepared, Outcome]]:
    """Each batch, with the outcome that applying them one after another would give."""
    under_way: deque[UnderWay] = deque()

    def begin(prepared: Prepared, admission: Admission) -> Future[Outcome]:
        stored = storing.submit(pipeline.store, prepared, admission)
        met = meeting.submit(lambda: pipeline.meet(stored.result()))
        judged = judging.submit(lambda: pipeline.verify(stored.result(), met.result()))
        return committing.submit(
            lambda: pipeline.conclude(prepared, admission, stored.result(), judged.result()) or pipeline.apply(prepared)
        )

    def finish(leaving: int) -> Iterator[tuple[Prepared, Outcome]]:
        while len(under_way) > leaving:
            batch = under_way.popleft()
            yield batch.prepared, batch.outcome.result()

    storing, meeting, judging, committing = map(ThreadPoolExecutor, (1, 1, JUDGING_THREADS, 1))
    with storing, meeting, judging, committing:
        for prepared in batches:
            admission = pipeline.admit(prepared)
            if any(_interfere(earlier, prepared, admission) for earlier in under_way):
                yield from finish(0)
                admission = pipeline.admit(prepared)
            under_way.append(UnderWay(prepared, admission, begin(prepared, admission)))
            yield from finish(MOST_UNDER_WAY)
        yield from finish(0)


def _interfere(earlier: UnderWay, prepared: Prepared, admission: Admission) -> bool:
    """Whether the later batch depends on what committing the earlier one changes."""
    return bool(earlier.admission.leaving or admission.leaving or earlier.admission.writes.keys() & prepared.ids)
