"""One member of the consumer group: polls, applies, publishes, and resumes from Redis after any fault."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing
from typing import Any, NamedTuple

from newsfold.consumers import metrics
from newsfold.consumers.jobs.background import Background
from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.pipeline.assembly import ensure_namespace, open_pipeline
from newsfold.consumers.pipeline.batch import Prepared
from newsfold.consumers.service.dead_letters import DeadLetters
from newsfold.consumers.service.intake import Intake, Polled
from newsfold.consumers.service.messages import Decoded, MessageReader
from newsfold.consumers.service.publisher import Publisher
from newsfold.consumers.service.settings import Plan
from newsfold.state.connection import RedisFull, RedisUnavailable, connect, plain_errors
from newsfold.state.graph.link import Change
from newsfold.state.graph.separations import apply_separation
from newsfold.state.namespace import Namespace
from newsfold.state.partitions import Fenced, Partitions
from newsfold.state.queries.usage import MEGABYTE, memory
from newsfold.state.server_info import run_ids
from newsfold.stream.clock import now
from newsfold.stream.errors import Unavailable

log = logging.getLogger(__name__)

IDLE_WAIT_MS = 100  # How soon an idle worker notices a stop, or changes that commands have made.
CHECK_SECONDS = 1  # Between looks at the topics, the lag and the stored offsets.
RETRY_SECONDS = 0.5


class InFlight(NamedTuple):
    polled: Polled
    work: Future[tuple[Decoded, Prepared]]


class Worker:
    def __init__(self, plan: Plan, report: Callable[[str], None]) -> None:
        """`report` is told, on every turn, why the worker is not ready, or nothing."""
        self._plan, self._report = plan, report
        self._resources = ExitStack()
        self._namespace = Namespace(connect(plan.redis), plan.namespace)
        self._pipeline = open_pipeline(self._namespace, plan.recipe, _timed)
        broker = self._resources.enter_context(Broker(plan.kafka))
        sender = self._resources.enter_context(broker.sender())
        self._publisher = Publisher(self._namespace, broker, sender)
        self._dead_letters = DeadLetters(sender, plan.kafka.dead_letter_topic, plan.service.max_dead_letters)
        namespaces = {plan.namespace, *plan.service.corrections_from}
        self._reader = MessageReader(plan.inputs, plan.kafka.corrections_topic, namespaces)
        self._sketcher = self._resources.enter_context(ThreadPoolExecutor(1))
        self._pipeline.warm_up()  # Before joining the group, which would wait for it.
        self._resources.enter_context(Background(plan, lambda: self._pipeline))
        self._intake = self._resources.enter_context(closing(Intake(broker, plan.namespace)))
        self._in_flight: InFlight | None = None
        self._claimed = False
        self._run_ids: set[str] = set()
        self._trouble = ""
        self._next_check = 0.0

    def run(self, stopping: Callable[[], bool]) -> None:
        with self._resources:
            while not stopping():
                self._report(self._trouble or ("" if self._intake.in_group else "joining the consumer group"))
                try:
                    with plain_errors(self._plan.redis):
                        self._turn()
                except Fenced:
                    log.warning("Redis rolled back, or another worker took a partition: resuming from stored offsets")
                    metrics.RECOVERIES["lost_partition" if self._intake.rebalanced else "rollback"].inc()
                    self._let_go()
                except Unavailable as error:
                    self._pause(error)
            # What is in flight has changed nothing yet. The next owner reads it again.

    def _turn(self) -> None:
        """Sketch one batch while Redis works on the one before."""
        if self._intake.rebalanced or not self._claimed:
            self._resume()
        earlier, self._in_flight = self._in_flight, None
        polled = self._intake.poll(0 if earlier else IDLE_WAIT_MS)
        if time.monotonic() >= self._next_check and not self._intake.rebalanced:
            self._in_flight = self._check(polled)
        elif polled:
            self._in_flight = InFlight(polled, self._sketcher.submit(self._prepare, polled))
        if earlier and not self._intake.rebalanced:
            self._finish(earlier)
        elif not self._in_flight:
            self._publisher.drain(self._blank())

    def _prepare(self, polled: Polled, marks: str | None = None) -> tuple[Decoded, Prepared]:
        with _timed("decode"):
            dates_before = self._reader.decoder.unreadable_dates
            decoded = self._reader.read(polled, now(), self._pipeline.vet)
            metrics.UNREADABLE_DATES.inc(self._reader.decoder.unreadable_dates - dates_before)
        decoded.batch.published = marks
        return decoded, self._pipeline.prepare(decoded.batch)

    def _finish(self, flight: InFlight) -> None:
        decoded, prepared = flight.work.result()
        self._check_memory()
        self._dead_letters.send(flight.polled, decoded.rejects)  # 1. Before the offset moves past them.
        for separation in decoded.separations:
            apply_separation(self._namespace, separation, self._blank())
        outcome = self._pipeline.apply(prepared)  # 2. State, outbox and offsets, at once.
        for status, count in Counter(outcome.statuses).items():
            if status:
                metrics.ARTICLES[status].inc(count)
        metrics.CANDIDATES.inc(outcome.candidates)
        metrics.LINKS.inc(outcome.links)
        with _timed("produce"):
            self._publisher.drain(self._blank())  # 3. Results.
        self._intake.commit(flight.polled.spans)  # 4. For those who watch the group's lag.
        done = now()
        times = zip(decoded.batch.received, outcome.statuses, strict=True)
        metrics.observe_latencies([(done - received) / 1000 for received, status in times if status])

    def _resume(self) -> None:
        self._let_go()
        self._intake.poll(0)  # Even a paused worker must take part in a rebalance.
        self._run_ids = run_ids(self._namespace.client)
        if ensure_namespace(self._namespace, self._plan.recipe).shards != self._pipeline.shards:
            self._pipeline = open_pipeline(self._namespace, self._plan.recipe, _timed)
        self._publisher.drain(self._blank())
        partitions = Partitions(self._namespace, self._pipeline.shards)
        self._intake.claim(partitions)
        if names := [span.partition for span in self._intake.spans.values()]:
            self._publisher.repair(partitions.published(names), self._blank())
        self._finish(self._check(None))
        self._claimed = True
        if self._trouble:
            log.info("resumed")
            self._trouble = ""
            for gauge in metrics.PAUSED.values():
                gauge.set(0)

    def _check(self, polled: Polled | None) -> InFlight:
        """Look at Kafka, and let this batch speak for every partition, even if it is empty."""
        if run_ids(self._namespace.client) != self._run_ids:  # It may have lost writes that moved no offset.
            raise Fenced
        self._intake.check_topics()
        metrics.CONSUMER_LAG.set(self._intake.lag())
        self._next_check, polled = time.monotonic() + CHECK_SECONDS, self._intake.with_idle(polled)
        return InFlight(polled, self._sketcher.submit(self._prepare, polled, self._publisher.marks()))

    def _check_memory(self) -> None:
        limit = self._plan.recipe.keep.max_memory
        if limit and (used := memory(self._namespace).used) > limit * MEGABYTE:
            raise RedisFull(f"Redis uses {used / MEGABYTE:.0f} MB, more than --max-memory {limit}")

    def _let_go(self) -> None:
        self._in_flight, self._claimed = None, False
        self._intake.release()

    def _pause(self, error: Unavailable) -> None:
        cause: Any = "redis_unavailable" if isinstance(error, RedisUnavailable) else "kafka_unavailable"
        if not self._trouble:
            log.warning("paused: %s", error)
            metrics.RECOVERIES[cause].inc()
        for name, gauge in metrics.PAUSED.items():
            gauge.set(name == ("redis_full" if isinstance(error, RedisFull) else cause))
        self._trouble = str(error)
        self._report(self._trouble)
        self._let_go()
        time.sleep(RETRY_SECONDS)

    def _blank(self) -> Change:
        return Change(self._pipeline.density, now())


def _timed(stage: Any) -> AbstractContextManager[object]:
    return metrics.STAGE_SECONDS[stage].time()
