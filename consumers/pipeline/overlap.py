"""Admits one batch while a thread indexes the one before and another commits an earlier one, to keep Redis busy."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from newsfold.consumers.pipeline.admit import Admission
from newsfold.consumers.pipeline.batch import Outcome, Prepared
from newsfold.consumers.pipeline.pipeline import Indexed, Pipeline

MOST_UNDER_WAY = 2


class UnderWay(NamedTuple):
    prepared: Prepared
    admission: Admission
    outcome: Future[Outcome]


def apply_overlapping(pipeline: Pipeline, batches: Iterable[Prepared]) -> Iterator[tuple[Prepared, Outcome]]:
    """Each batch, with the outcome that applying them one after another would give."""
    under_way: deque[UnderWay] = deque()

    def conclude(prepared: Prepared, admission: Admission, indexed: Future[Indexed]) -> Outcome:
        return pipeline.conclude(prepared, admission, indexed.result()) or pipeline.apply(prepared)

    def finish(leaving: int) -> Iterator[tuple[Prepared, Outcome]]:
        while len(under_way) > leaving:
            batch = under_way.popleft()
            yield batch.prepared, batch.outcome.result()

    with ThreadPoolExecutor(1) as indexer, ThreadPoolExecutor(1) as committer:
        for prepared in batches:
            admission = pipeline.admit(prepared)
            if any(_interfere(earlier, prepared, admission) for earlier in under_way):
                yield from finish(0)
                admission = pipeline.admit(prepared)
            indexed = indexer.submit(pipeline.index, prepared, admission)
            under_way.append(UnderWay(prepared, admission, committer.submit(conclude, prepared, admission, indexed)))
            yield from finish(MOST_UNDER_WAY)
        yield from finish(0)


def _interfere(earlier: UnderWay, prepared: Prepared, admission: Admission) -> bool:
    """Whether the later batch depends on what committing the earlier one changes."""
    return bool(earlier.admission.leaving or admission.leaving or earlier.admission.writes.keys() & prepared.ids)
