"""Indexes one batch while another thread links the one before, so that neither Redis nor Python waits."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from consumers.pipeline.admit import Admission
from consumers.pipeline.batch import Outcome, Prepared
from consumers.pipeline.pipeline import Pipeline


class Leg(NamedTuple):
    prepared: Prepared
    admission: Admission
    outcome: Future[Outcome]


class Relay:
    """The outcome is the same as that of applying the batches one after another."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._linker = ThreadPoolExecutor(1)
        self._linking: Leg | None = None

    def advance(self, prepared: Prepared | None) -> Iterator[tuple[Prepared, Outcome]]:
        """Start on a batch, if there is one, and yield the one before it once that is linked."""
        if prepared is None:
            yield from self._finish()
            return
        admission = self._pipeline.admit(prepared)
        if self._linking and _interfere(self._linking, prepared, admission):
            yield from self._finish()
            admission = self._pipeline.admit(prepared)
        indexed = self._pipeline.index(prepared, admission)
        yield from self._finish()
        self._linking = Leg(prepared, admission, self._linker.submit(self._pipeline.link, prepared, admission, indexed))

    def close(self) -> None:
        self._linker.shutdown()

    def _finish(self) -> Iterator[tuple[Prepared, Outcome]]:
        if leg := self._linking:
            self._linking = None
            yield leg.prepared, leg.outcome.result()


def _interfere(earlier: Leg, prepared: Prepared, admission: Admission) -> bool:
    """Whether the later batch depends on what linking the earlier one changes."""
    return bool(earlier.admission.leaving or admission.leaving or earlier.admission.writes.keys() & prepared.ids)
