"""One member of the consumer group. It pauses while a server is away, and resumes from the offsets in Redis."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from newsfold.consumers import metrics
from newsfold.consumers.jobs.background import Background
from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.pipeline.assembly import build_pipeline
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.consumers.pipeline.recorded import ensure_namespace
from newsfold.consumers.registry.settings import RegistryUnavailable
from newsfold.consumers.service.flow import Flow
from newsfold.consumers.service.origins import TopicsChanged
from newsfold.consumers.service.pulse import Pulse
from newsfold.consumers.service.settings import Plan
from newsfold.state.connection import RedisFull, RedisUnavailable, connect, plain_errors
from newsfold.state.index.sweep import request_sweep
from newsfold.state.layout import Layout
from newsfold.state.namespace import Namespace
from newsfold.state.partitions import Fenced
from newsfold.stream.errors import Unavailable

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.5
FENCED = "Redis rolled back, or another worker took a partition: resuming from stored offsets"
OUTAGES: dict[type[Unavailable], metrics.Outage] = {
    RedisUnavailable: "redis_unavailable",
    RegistryUnavailable: "registry_unavailable",
    Unavailable: "kafka_unavailable",
}


class Worker:
    def __init__(self, plan: Plan, pulse: Pulse, stopping: Callable[[], bool]) -> None:
        self._plan, self._pulse, self._stopping = plan, pulse, stopping
        self._layout: Layout | None = None
        self._pipeline: Pipeline
        self._trouble = ""
        self._was_cut_off = pulse.follows_a_crash  # A batch may have been left halfway.

    def run(self, on_started: Callable[[], None]) -> None:
        """Each thread and connection is made once, however long a server stays away."""
        while not (namespace := self._start()):
            if self._stopping():
                return
        with ExitStack() as stack:
            broker = stack.enter_context(Broker(self._plan.kafka, self._plan.retention))
            flow = stack.enter_context(closing(Flow(self._plan, namespace, broker, self._pulse, self._stopping)))
            flow.warm_up(self._pipeline)
            on_started()
            stack.enter_context(closing(Background(self._plan, broker, lambda: self._pipeline, self._stopping)))
            while not self._stopping():
                self._turn(namespace, flow)

    def _start(self) -> Namespace | None:
        try:
            with plain_errors(self._plan.redis), ExitStack() as on_failure:
                client = on_failure.enter_context(closing(connect(self._plan.redis)))
                self._fit_pipeline(namespace := Namespace(client, self._plan.namespace))
                on_failure.pop_all()
        except Unavailable as error:
            self._pause(error)
            return None
        return namespace

    def _turn(self, namespace: Namespace, flow: Flow) -> None:
        try:
            with plain_errors(self._plan.redis):
                if flow.must_resume:
                    flow.stay_in_group()
                    self._fit_pipeline(namespace)
                    flow.resume(self._pipeline)
                    if self._was_cut_off:
                        request_sweep(namespace)
                        self._was_cut_off = False
                flow.advance()
        except Fenced:
            log.warning(FENCED)
            self._pulse.report(FENCED)
            metrics.RECOVERIES["lost_partition" if flow.intake.rebalanced else "rollback"].inc()
            self._was_cut_off = True
            flow.let_go()
        except TopicsChanged:
            flow.let_go()
            flow.intake.close()
        except Unavailable as error:
            self._was_cut_off |= type(error) is RedisUnavailable
            flow.let_go()
            self._pause(error)
        else:
            if self._trouble and flow.has_progressed:
                log.info("resumed")
                self._trouble = ""
                metrics.set_paused(None)
            self._pulse.report(self._trouble or ("" if flow.intake.in_group else "joining the consumer group"))

    def _fit_pipeline(self, namespace: Namespace) -> None:
        """The namespace is made anew if Redis has come back empty."""
        self._pulse.begin("waiting for Redis")
        if (layout := ensure_namespace(namespace, self._plan.recipe)) != self._layout:
            self._pulse.begin("loading the models")
            self._pipeline = build_pipeline(namespace, layout, self._plan.recipe, metrics.timed)
            self._layout = layout

    def _pause(self, error: Unavailable) -> None:
        cause = next(name for kind, name in OUTAGES.items() if isinstance(error, kind))
        if not self._trouble:
            log.warning("paused: %s", error)
            metrics.RECOVERIES[cause].inc()
        metrics.set_paused("redis_full" if isinstance(error, RedisFull) else cause)
        self._trouble = str(error)
        self._pulse.begin("pausing")
        self._pulse.report(self._trouble)
        time.sleep(RETRY_SECONDS)
