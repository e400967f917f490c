"""The model job: one worker at a time learns labels and re-centers topics, for all of them."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

import msgspec

from newsfold.consumers.jobs.trainer import Trainer, Training
from newsfold.state.lease import Lease
from newsfold.state.models.lessons import lesson_backlog
from newsfold.state.models.snapshots import JOB, LeaseLost, revoke_lease
from newsfold.state.models.status import ModelStatus, model_status
from newsfold.state.namespace import Namespace
from newsfold.stream import clock
from newsfold.stream.errors import NewsfoldError, Unavailable
from newsfold.stream.models.sample import SamplePage
from newsfold.stream.models.settings import ModelSettings

TERM = timedelta(seconds=10)
RENEW_SECONDS = 2
FIRST_TOPICS = 10  # Articles sampled before there are topics.
EARLY_REST = 5  # Times as long as a re-centering took, before one ahead of schedule.
BYTES_A_MILLISECOND = 8_000  # Label snapshots are written to Redis no faster than this,
NEWS = 0.05  # and more slowly where each adds less than this share to the examples,
SLOWEST = 15  # by up to this factor.
BEHIND = 200  # Waiting lessons that end a rest.
COMMAND_TRIES = 3
COMMAND_POLL_SECONDS = 0.1


class ModelJob:
    """Times are epoch milliseconds."""

    def __init__(self, namespace: Namespace, models: ModelSettings) -> None:
        self._namespace, self._settings = namespace, models
        self._lease = Lease(namespace, JOB, TERM)
        self._trainer = Trainer(namespace, models)
        self._rested_at = self._early_at = 0

    def step(self, now: int) -> Training | None:
        """Do whatever is due, if this worker can hold the lease. None if nothing was published."""
        if not self._lease.hold():
            self._trainer.forget()
            return None
        token, training, learned = self._lease.token, Training(now), False
        backlog, status = lesson_backlog(self._namespace), model_status(self._namespace)
        with suppress(LeaseLost):
            if backlog and (now >= self._rested_at or backlog >= BEHIND):
                with _renewing(self._lease):
                    learned = self._trainer.learn(token, status.checkpoint, training)
                self._rested_at, status = now + _rest(training), model_status(self._namespace)
            if self._due(status, now):
                with _renewing(self._lease):
                    self._trainer.recenter(token, status.checkpoint, training)
                self._early_at = now + int(EARLY_REST * 1000 * (training.recenter_seconds or 0))
        return training if learned or training.topics else None

    @property
    def is_ours(self) -> bool:
        return bool(self._lease.token)

    def release(self) -> None:
        self._lease.release()

    def catch_up(self, now: int) -> None:
        """Learn some waiting lessons, unless another worker has the job."""
        if self._lease.hold():
            with suppress(LeaseLost), _renewing(self._lease):
                self._trainer.learn(self._lease.token, model_status(self._namespace).checkpoint, Training(now))
            self.release()

    def run_now(self, now: int, pages: Sequence[SamplePage] = ()) -> Training:
        """Learn all waiting lessons, add `pages` to the sample and re-center, taking the lease from any worker."""
        turn, training = Lease(self._namespace, f"{JOB}-command", TERM), Training(now)
        while not turn.hold():  # Two commands would take the lease from each other without end.
            time.sleep(COMMAND_POLL_SECONDS)
        try:
            for _ in range(COMMAND_TRIES):
                while not self._lease.hold():
                    revoke_lease(self._namespace)
                with suppress(LeaseLost), _renewing(turn, self._lease):
                    self._run(self._lease.token, pages, training)
                    return training
        finally:
            self.release()
            turn.release()
        raise Unavailable("Redis changed while the models were being trained, so they were not published: try again")

    def _run(self, token: int, pages: Sequence[SamplePage], training: Training) -> None:
        # A live service adds lessons all the while, so stop once the backlog no longer shrinks.
        before = None
        while (backlog := lesson_backlog(self._namespace)) and (before is None or backlog < before):
            self._trainer.learn(token, model_status(self._namespace).checkpoint, training)
            before = backlog
        self._trainer.forget()
        checkpoint = model_status(self._namespace).checkpoint
        if pages:
            self._trainer.add_to_sample(token, checkpoint, pages)
        self._trainer.recenter(token, checkpoint, training)

    def _due(self, status: ModelStatus, now: int) -> bool:
        if status.recentered_at is None:
            return status.sampled >= FIRST_TOPICS
        if (now - status.recentered_at) * clock.MILLISECOND >= self._settings.recenter_every:
            return status.changes > 0 or _stored_settings(status) != self._settings
        # Ahead of schedule: a young sample has grown by half, or a full one has been replaced.
        young = status.basis < self._settings.sample_size
        return now >= self._early_at and status.changes >= (status.basis / 2 if young else status.basis)


def recenter(namespace: Namespace, models: ModelSettings) -> Training:
    """Re-center now. Settings left at their defaults are taken from the last re-centering."""
    defaults = msgspec.structs.asdict(ModelSettings())
    given = {name: value for name, value in msgspec.structs.asdict(models).items() if value != defaults[name]}
    if given.keys() & {"topics", "t1"}:
        given |= {"topics": models.topics, "t1": models.t1, "t2": models.t2}
    settings = msgspec.structs.replace(_stored_settings(model_status(namespace)), **given)
    training = ModelJob(namespace, settings).run_now(clock.now())
    if not training.topics:
        raise NewsfoldError(f"namespace {namespace.name} has no articles to find topics in")
    return training


def _stored_settings(status: ModelStatus) -> ModelSettings:
    return msgspec.json.decode(status.settings or "{}", type=ModelSettings)


def _rest(training: Training) -> int:
    """Milliseconds until labels are published again. A large model is not rewritten for every new example."""
    if not training.labels_learned or not training.examples:
        return 0
    slower = min(max(NEWS * training.examples / training.labels_learned, 1), SLOWEST)
    return int(slower * training.label_bytes / BYTES_A_MILLISECOND)


@contextmanager
def _renewing(*leases: Lease) -> Iterator[None]:
    """Unlike `repeating`, it waits for its thread however long: a late renewal would take a released lease again."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(RENEW_SECONDS):
            for lease in leases:
                with suppress(Exception):  # Publishing meets the same fault, and reports it.
                    lease.hold()

    thread = threading.Thread(target=renew, name="model-lease", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
