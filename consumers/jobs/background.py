"""The jobs that every worker offers to run, each on a thread of its own so that consuming never waits."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from newsfold.consumers import metrics
from newsfold.consumers.jobs.expiry import Expiry
from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.kafka.settings import DEFAULT_RETENTION
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.consumers.service.settings import Plan
from newsfold.state.connection import plain_errors
from newsfold.state.lease import Lease
from newsfold.state.models.status import model_status
from newsfold.state.partitions import recorded_gaps
from newsfold.state.queries.usage import MEGABYTE, article_count, memory
from newsfold.state.retention.retention import retention
from newsfold.stream.clock import MILLISECOND, now
from newsfold.stream.errors import Unavailable

if TYPE_CHECKING:
    from newsfold.consumers.jobs.models import ModelJob

log = logging.getLogger(__name__)

MODEL_SECONDS = 0.2
EXPIRY_SECONDS = 1.0
AFTER_FAILURE_SECONDS = 2.0
STOP_SECONDS = 2  # A job that takes longer is cut off, as a crash would cut it off.


class Background:
    def __init__(self, plan: Plan, broker: Broker, pipeline: Callable[[], Pipeline]) -> None:
        self._plan, self._pipeline = plan, pipeline
        self._namespace = pipeline().namespace
        self._stop = threading.Event()
        self._lease = Lease(self._namespace, "expiry")
        self._threads = [self._thread(self._keep_house, self._lease.release)]
        if not plan.recipe.pipeline.copies_only:
            from newsfold.consumers.jobs.models import ModelJob

            job = ModelJob(self._namespace, plan.recipe.models)
            self._threads.append(self._thread(lambda: self._learn(job), job.release))

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join(STOP_SECONDS)

    def _thread(self, step: Callable[[], float], release: Callable[[], None]) -> threading.Thread:
        """`step` returns how long to rest."""

        def repeat() -> None:
            rest = 0.0
            while not self._stop.wait(rest):
                rest = AFTER_FAILURE_SECONDS
                try:
                    with suppress(Unavailable), plain_errors(self._plan.redis):  # The worker reports those.
                        rest = step()
                except Exception:
                    log.exception("a background job failed, and will be tried again")
            with suppress(Unavailable), plain_errors(self._plan.redis):
                release()

        return threading.Thread(target=repeat, daemon=True)

    def _learn(self, job: "ModelJob") -> float:
        if report := job.step(now()):
            metrics.LABELS_LEARNED.inc(report.labels_learned)
            if report.recenter_seconds:
                metrics.RECENTER_SECONDS.set(report.recenter_seconds)
        if enricher := self._pipeline().enricher:
            enricher.refresh()
        return MODEL_SECONDS

    def _keep_house(self) -> float:
        # One time for the whole round. Were it to move on, a steady feed would hold expiry at its first stage.
        started, more = now(), True
        while more and not self._stop.is_set():
            self._measure()
            if not self._lease.hold():
                break
            expiry = Expiry(self._pipeline())
            more = expiry.step(started - (retention(self._namespace) or DEFAULT_RETENTION) // MILLISECOND, started)
            metrics.EXPIRED.inc(expiry.expired)
        return EXPIRY_SECONDS

    def _measure(self) -> None:
        used, limit = memory(self._namespace)
        limits = (limit, (self._plan.recipe.keep.max_memory or 0) * MEGABYTE)
        metrics.REDIS_MEMORY.set(used)
        metrics.REDIS_MEMORY_LIMIT.set(min(filter(None, limits), default=0))
        metrics.STORED_ARTICLES.set(article_count(self._namespace))
        metrics.MISSING_MESSAGES.set(sum(gap.removed + gap.skipped for gap in recorded_gaps(self._namespace)))
        status = model_status(self._namespace)
        if status.recentered_at:
            metrics.MODEL_TIME["topics"].set(status.recentered_at / 1000)
            metrics.TOPIC_DRIFT.set(status.drift or 0)
        if status.examples and status.published_at:
            metrics.MODEL_TIME["labels"].set(status.published_at / 1000)
        if status.accuracy is not None:
            metrics.LABEL_ACCURACY.set(status.accuracy)
