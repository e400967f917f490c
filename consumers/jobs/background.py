"""The jobs that every worker offers to run, each on a thread of its own so that consuming never waits."""

import functools
from collections.abc import Callable
from contextlib import ExitStack

from newsfold.consumers import metrics
from newsfold.consumers.jobs.expiry import Expiry
from newsfold.consumers.jobs.repeating import MODEL_SECONDS, STORY_SECONDS, repeating
from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.kafka.settings import DEFAULT_RETENTION
from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.consumers.service.settings import Plan
from newsfold.consumers.service.story_publisher import StoryPublisher, stop_following
from newsfold.state.index.sweep import Sweep
from newsfold.state.lease import Lease
from newsfold.state.models.status import model_status
from newsfold.state.partitions import recorded_gaps
from newsfold.state.queries.usage import MEGABYTE, article_count, memory
from newsfold.state.retention.retention import retention
from newsfold.stream.clock import MILLISECOND, now

EXPIRY_SECONDS = 1.0
SWEEP_SECONDS = 0.25
PUBLISH_STORIES_SECONDS = 1.0  # A busy story is described once for all its changes in this time.


class Background:
    def __init__(self, plan: Plan, broker: Broker, pipeline: Callable[[], Pipeline], stopping: Callable[[], bool]):
        """`pipeline` gives the worker's current one."""
        self._plan, self._pipeline, self._stopping = plan, pipeline, stopping
        self._namespace = pipeline().namespace
        self._lease = Lease(self._namespace, "expiry")
        self._jobs = jobs = ExitStack()
        repeat = functools.partial(repeating, plan.redis)
        jobs.enter_context(repeat(self._keep_house, EXPIRY_SECONDS, self._lease.release))
        jobs.enter_context(repeat(self._sweep, SWEEP_SECONDS))
        if not plan.recipe.pipeline.copies_only:
            jobs.enter_context(repeat(self._train, MODEL_SECONDS, self._release_models))
            jobs.enter_context(repeat(self._merge_stories, STORY_SECONDS))
        if topic := plan.kafka.stories_topic:
            stories = StoryPublisher(self._namespace, jobs.enter_context(broker.sender(stopping)), topic)
            publish = functools.partial(self._publish_stories, stories)
            jobs.enter_context(repeat(publish, PUBLISH_STORIES_SECONDS, stories.lease.release))

    def close(self) -> None:
        self._jobs.close()

    def _train(self) -> None:
        if (enricher := self._pipeline().enricher) and (training := enricher.train(now())):
            metrics.LABELS_LEARNED.inc(training.labels_learned)
            metrics.LABELS_NOT_LEARNED.inc(training.labels_not_learned)
            if training.recenter_seconds:
                metrics.RECENTER_SECONDS.set(training.recenter_seconds)

    def _release_models(self) -> None:
        if enricher := self._pipeline().enricher:
            enricher.release()

    def _merge_stories(self) -> None:
        if enricher := self._pipeline().enricher:
            metrics.STORIES_MERGED.inc(enricher.merge_stories(now()))

    def _publish_stories(self, stories: StoryPublisher) -> None:
        while stories.step() and not self._stopping():
            pass

    def _sweep(self) -> None:
        if self._lease.token:
            pipeline = self._pipeline()
            Sweep(self._namespace, pipeline.shards, pipeline.similarity.depth).step()

    def _keep_house(self) -> None:
        # One time for the whole round. Were it to move on, a steady feed would hold expiry at its first stage.
        started, more = now(), True
        while more and not self._stopping():
            self._measure()
            held = self._lease.token
            if not self._lease.hold():
                break
            if not (held or self._plan.kafka.stories_topic):
                stop_following(self._namespace)
            # The default is never recorded, or commands on this namespace would begin to expire too.
            kept_for, expiry = retention(self._namespace) or DEFAULT_RETENTION, Expiry(self._pipeline())
            more = expiry.step(started - kept_for // MILLISECOND, started)
            metrics.EXPIRED.inc(expiry.expired)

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
