"""A worker's batches, from Kafka through the pipeline. Kafka takes one's results while the next is applied."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

from newsfold.consumers import metrics
from newsfold.consumers.corrections.apply import apply_corrections
from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.pipeline.batch import Batch, Outcome, Prepared
from newsfold.consumers.pipeline.overlap import apply_overlapping
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.consumers.service.dead_letters import DeadLetters
from newsfold.consumers.service.intake import Intake, Polled
from newsfold.consumers.service.lookout import Look, Lookout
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
UNPUBLISHED_BATCHES = 2  # More would only pile up in Redis.


class InFlight(NamedTuple):
    polled: Polled
    work: Future[tuple[Decoded, Prepared]]


class Flow:
    def __init__(
        self, plan: Plan, namespace: Namespace, broker: Broker, pulse: Pulse, stopping: Callable[[], bool]
    ) -> None:
        self._plan, self._namespace, self._broker, self._pulse = plan, namespace, broker, pulse
        self._stopping = stopping
        self._resources = stack = ExitStack()
        self._origins, self._reader = Origins(broker, namespace, plan), MessageReader(plan.inputs, plan.registry)
        self.intake = stack.enter_context(closing(Intake(broker, self._origins)))
        self._dead_letters = DeadLetters(broker, stack.enter_context(broker.sender(stopping)), plan)
        results = stack.enter_context(broker.sender(stopping))
        self._publisher = stack.enter_context(closing(Publisher(namespace, broker, results)))
        self._sketcher = stack.enter_context(ThreadPoolExecutor(1, "sketcher"))
        self._lookout = stack.enter_context(closing(Lookout(broker, self._origins)))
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
        self._claimed = self.has_progressed = False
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
        self._apply(self._begin(None, self._lookout.look_now()))
        self._claimed = True

    def advance(self) -> None:
        """Take one batch through or, in a backlog, as many as wait. Only then is it worth delaying one for the next."""
        if not (flight := self._poll()):
            self._publish(behind=1)
        elif self.intake.is_behind and not self._pulse.trouble:
            for prepared, outcome in apply_overlapping(self._pipeline, self._backlog(flight)):
                self._conclude(prepared, outcome)
        else:
            self._apply(flight)

    def close(self) -> None:
        self._resources.close()

    def _backlog(self, flight: InFlight | None) -> Iterator[Prepared]:
        """Each batch is given once the next is being sketched."""
        while flight and not self.intake.rebalanced:
            following = self._poll() if self.intake.is_behind and not self._stopping() else None
            if not self.intake.rebalanced:
                yield self._clear(flight)
            flight = following

    def _poll(self) -> InFlight | None:
        """Begin to sketch the next batch, if there is one."""
        self._pulse.begin("waiting for Kafka to describe its topics")
        look = self._lookout.due()
        self._pulse.begin("reading from Kafka")
        polled = self.intake.poll(0 if look else IDLE_WAIT_MS)
        return self._begin(polled, look) if (polled or look) and not self.intake.rebalanced else None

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

    def _apply(self, flight: InFlight) -> None:
        prepared = self._clear(flight)
        self._conclude(prepared, self._pipeline.apply(prepared))

    def _clear(self, flight: InFlight) -> Prepared:
        """All that must be done before the commit moves the offsets."""
        self._pulse.begin("decoding and sketching a batch")
        decoded, prepared = flight.work.result()
        self._pulse.begin("waiting for Kafka to take dead letters")
        self._dead_letters.send(flight.polled, decoded, self._partitions)
        self._pulse.begin("waiting for Redis to apply a batch")
        refuse_past(self._namespace, self._plan.recipe.keep.max_memory)
        apply_corrections(self._pipeline, decoded.corrections, now())
        return prepared

    def _conclude(self, prepared: Prepared, outcome: Outcome) -> None:
        """The commit has stored the batch, its offsets and its place in the outbox."""
        batch = prepared.batch
        for status, count in Counter(filter(None, outcome.statuses)).items():
            metrics.ARTICLES[status].inc(count)
        metrics.CANDIDATES.inc(outcome.candidates)
        metrics.LINKS.inc(outcome.links)
        answered = [time for time, status in zip(batch.received, outcome.statuses, strict=True) if status]
        self._publish(UNPUBLISHED_BATCHES, answered)
        if batch.published and self._claimed:
            self.intake.commit(batch.spans)
        self.has_progressed |= any(span.start < span.stop for span in batch.spans)
        self._pulse.begin("waiting for Redis to apply a batch")

    def _publish(self, behind: int, received: list[int] | None = None) -> None:
        self._pulse.begin("waiting for Kafka to take results")
        self._publisher.publish(received or ())
        self._publisher.catch_up(behind)
