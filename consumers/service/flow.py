"""A worker's batches: one is sketched while Redis applies the one before, and Kafka takes the results of a third."""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

from newsfold.consumers import metrics
from newsfold.consumers.corrections.apply import apply_corrections
from newsfold.consumers.kafka.broker import Broker, Offsets
from newsfold.consumers.pipeline.batch import Batch, Prepared
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.consumers.service.dead_letters import DeadLetters
from newsfold.consumers.service.intake import Intake, Polled
from newsfold.consumers.service.messages import Decoded, MessageReader, read_corrections
from newsfold.consumers.service.origins import Origins
from newsfold.consumers.service.publisher import Publisher
from newsfold.consumers.service.pulse import Pulse
from newsfold.consumers.service.settings import Plan
from newsfold.state.namespace import Namespace
from newsfold.state.partitions import Fenced, Partitions
from newsfold.state.queries.usage import refuse_past
from newsfold.state.server_info import run_ids
from newsfold.stream.clock import now
from newsfold.stream.errors import Unavailable

IDLE_WAIT_MS = 100  # How soon an idle worker notices a stop, or changes that commands have made.
JOIN_WAIT_MS = 20
LOOK_SECONDS = 1  # Between looks at the topics, the lag and the stored offsets.
LATE_LOOK_SECONDS = 2  # A look that takes longer is waited for, so that the worker says that Kafka is slow.
UNPUBLISHED_BATCHES = 2  # More would only pile up in Redis.


class Look(NamedTuple):
    ends: Offsets  # Of the topics that are read.
    marks: str  # See Partitions.published.


class InFlight(NamedTuple):
    polled: Polled
    work: Future[tuple[Decoded, Prepared]]


class Flow:
    def __init__(
        self, plan: Plan, namespace: Namespace, broker: Broker, pulse: Pulse, stopping: Callable[[], bool]
    ) -> None:
        self._plan, self._namespace, self._broker, self._pulse = plan, namespace, broker, pulse
        self._resources = stack = ExitStack()
        self._origins, self._reader = Origins(broker, plan), MessageReader(plan.inputs, plan.registry)
        self.intake = stack.enter_context(closing(Intake(broker, self._origins)))
        self._dead_letters = DeadLetters(broker, stack.enter_context(broker.sender(stopping)), plan)
        results = stack.enter_context(broker.sender(stopping))
        self._publisher = stack.enter_context(closing(Publisher(namespace, broker, results)))
        self._sketcher = stack.enter_context(ThreadPoolExecutor(1, "sketcher"))
        self._looker = stack.enter_context(ThreadPoolExecutor(1, "looker"))
        self._looking: Future[Look] | None = None
        self._in_flight: InFlight | None = None
        self._claimed = False
        self.has_progressed = False  # Since it resumed, it has applied messages or found none waiting.

    @property
    def must_resume(self) -> bool:
        return self.intake.rebalanced or not self._claimed

    def warm_up(self, pipeline: Pipeline) -> None:
        """Load the kernels while joining the group."""
        self._pulse.begin("compiling")
        warming = self._sketcher.submit(pipeline.warm_up)
        with suppress(Unavailable):  # The first turn meets it again.
            while not (self.intake.in_group or warming.done()):
                self.intake.poll(JOIN_WAIT_MS)
        warming.result()

    def stay_in_group(self) -> None:
        """Even a paused worker must take part in a rebalance."""
        self.let_go()
        self._pulse.begin("waiting for Kafka")
        self.intake.poll(0)

    def let_go(self) -> None:
        """What is in flight has changed nothing yet, and is read again."""
        self._in_flight, self._looking, self._claimed, self.has_progressed = None, None, False, False
        self.intake.release()

    def resume(self, pipeline: Pipeline) -> None:
        self._pipeline, self._partitions = pipeline, Partitions(self._namespace, pipeline.shards)
        self._pulse.begin("finding its place in Kafka and Redis")
        self._run_ids = run_ids(self._namespace.client)
        self.intake.claim(self._partitions)
        self._pulse.begin("waiting for Kafka to take results")
        self._publisher.abandon()
        self._publish(behind=0)
        if names := [span.partition for span in self.intake.spans.values()]:
            self._pulse.begin("checking its last results in Kafka")
            self._publisher.repair(self._partitions.published(names))
        self._next_look = time.monotonic() + LOOK_SECONDS
        self._finish(self._begin(None, self._look()))
        self._claimed = True

    def advance(self) -> None:
        earlier, self._in_flight = self._in_flight, None
        look = self._finished_look()
        self._pulse.begin("reading from Kafka")
        polled = self.intake.poll(0 if earlier or look else IDLE_WAIT_MS)
        if self.intake.rebalanced:
            return
        if polled or look:
            self._in_flight = self._begin(polled, look)
        if earlier:
            self._finish(earlier)
            if earlier.work.result()[0].batch.published:
                self.intake.commit(earlier.polled.spans)  # For those who watch the group's lag.
        elif not polled:
            self._publish(behind=1)

    def close(self) -> None:
        self._resources.close()

    def _finished_look(self) -> Look | None:
        """Kafka is asked on a thread, so that no batch waits for it."""
        late = time.monotonic() - self._next_look
        if not self._looking and late > 0:
            self._looking, self._next_look = self._looker.submit(self._look), time.monotonic()
        elif self._looking and (self._looking.done() or late > LATE_LOOK_SECONDS):
            self._pulse.begin("waiting for Kafka to describe its topics")
            look, self._looking = self._looking.result(), None
            self._next_look = time.monotonic() + LOOK_SECONDS
            return look
        return None

    def _look(self) -> Look:
        self._origins.check()
        return Look(self._broker.end_offsets(self._origins.topics), self._publisher.marks())

    def _begin(self, polled: Polled | None, look: Look | None) -> InFlight:
        """After a look, the batch speaks for every partition, even if it is empty."""
        if look or not polled:
            self._pulse.begin("waiting for Redis")
            if run_ids(self._namespace.client) != self._run_ids:  # It may have lost writes that moved no offset.
                raise Fenced
            polled = self.intake.with_idle(polled)
        if look:
            metrics.CONSUMER_LAG.set(lag := self.intake.lag(look.ends))
            self.has_progressed |= not (lag or polled.messages)
        return InFlight(polled, self._sketcher.submit(self._prepare, polled, look.marks if look else None))

    def _prepare(self, polled: Polled, marks: str | None) -> tuple[Decoded, Prepared]:
        plan, dates_before = self._plan, self._reader.unreadable_dates
        decoded = Decoded(Batch([], [], now(), spans=list(polled.spans.values()), published=marks))
        with metrics.timed("decode"):
            for part, messages in polled.messages.items():
                if part.topic == plan.kafka.corrections_topic:
                    namespaces = {plan.namespace, *plan.service.corrections_from}
                    read_corrections(messages, polled.spans[part], namespaces, decoded)
                else:
                    self._reader.read_articles(messages, polled.spans[part], decoded)
        metrics.UNREADABLE_DATES.inc(self._reader.unreadable_dates - dates_before)
        return decoded, self._pipeline.prepare(decoded.batch)

    def _finish(self, flight: InFlight) -> None:
        self._pulse.begin("decoding and sketching a batch")
        decoded, prepared = flight.work.result()
        self._pulse.begin("waiting for Kafka to take dead letters")
        self._dead_letters.send(flight.polled, decoded, self._partitions)  # 1. Before the offset moves past them.
        self._pulse.begin("waiting for Redis to apply a batch")
        refuse_past(self._namespace, self._plan.recipe.keep.max_memory)
        apply_corrections(self._pipeline, decoded.corrections, now())
        outcome = self._pipeline.apply(prepared)  # 2. State, outbox and offsets, at once.
        for status, count in Counter(filter(None, outcome.statuses)).items():
            metrics.ARTICLES[status].inc(count)
        metrics.CANDIDATES.inc(outcome.candidates)
        metrics.LINKS.inc(outcome.links)
        answered = [time for time, status in zip(decoded.batch.received, outcome.statuses, strict=True) if status]
        self._publish(UNPUBLISHED_BATCHES, answered)  # 3. Results.
        self.has_progressed |= bool(flight.polled.messages)

    def _publish(self, behind: int, received: list[int] | None = None) -> None:
        self._pulse.begin("waiting for Kafka to take results")
        self._publisher.publish(received or ())
        self._publisher.catch_up(behind)
