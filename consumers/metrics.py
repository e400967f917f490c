"""Every metric, with its meaning. The exporter, the dashboard and the docs all go by this catalogue.

Workers share their values through files in the folder that PROMETHEUS_MULTIPROC_DIR names, which must be set
before this module is imported. A metric with a label is a dict, so that no value outside its type can be used:
`ARTICLES["new"].inc(500)`.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike
from prometheus_client import Counter, Gauge, Histogram, generate_latest, multiprocess
from prometheus_client.metrics import MetricWrapperBase

from newsfold.stream.articles.rejected import Reason
from newsfold.stream.results import Status

Stage = Literal["decode", "sketch", "words", "admit", "store", "index", "verify", "chains", "enrich", "link", "produce"]
Handled = Literal["new", "updated", "unchanged", "stale", "moved", "deleted"]  # A reject is counted by its reason.
Event = Literal["merged", "split"]
Model = Literal["topics", "labels"]
Outage = Literal["redis_unavailable", "kafka_unavailable", "registry_unavailable"]
Recovery = Literal["rollback", "lost_partition", Outage, "worker_exit"]
Pause = Literal["redis_full", Outage, "dead_letters"]

STAGE_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
LATENCY_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800, 7200)

Metric = TypeVar("Metric", bound=MetricWrapperBase)


class Entry(NamedTuple):
    name: str
    kind: str
    meaning: str
    label: str | None = None
    values: Sequence[str] = ()


CATALOGUE: list[Entry] = []


def _one(kind: type[Metric], name: str, meaning: str, **options: Any) -> Metric:
    CATALOGUE.append(Entry(f"newsfold_{name}", kind.__name__.lower(), meaning))
    return kind(f"newsfold_{name}", meaning, registry=None, **options)


def _by(label: str, values: Any, kind: type[Metric], name: str, meaning: str, **options: Any) -> dict[Any, Metric]:
    family = _one(kind, name, meaning, labelnames=[label], **options)
    CATALOGUE[-1] = CATALOGUE[-1]._replace(label=label, values=get_args(values))
    return {value: family.labels(value) for value in get_args(values)}


# How the workers' gauges combine. A fact about the namespace is whatever any worker saw last.
_SUMMED = {"multiprocess_mode": "livesum"}
_HIGHEST = {"multiprocess_mode": "livemax"}
_LATEST = {"multiprocess_mode": "mostrecent"}

# Flow
ARTICLES: dict[Status, Counter] = _by(
    "status", Handled, Counter, "articles_total", "Articles handled, and earlier ones that they moved."
)
REJECTS: dict[Reason, Counter] = _by("reason", Reason, Counter, "rejects_total", "Messages sent to the dead letters.")
UNREADABLE_DATES = _one(Counter, "unreadable_dates_total", "Dates that could not be read and count as absent.")
RESULTS_PUBLISHED = _one(Counter, "results_published_total", "Results that Kafka has acknowledged.")
STORIES_PUBLISHED = _one(Counter, "stories_published_total", "Changed stories that Kafka has acknowledged.")
CONSUMER_LAG = _one(Gauge, "consumer_lag", "Messages waiting in the workers' partitions.", **_SUMMED)
LATENCY = _one(
    Histogram, "latency_seconds", "From a message's Kafka timestamp to its published result.", buckets=LATENCY_BUCKETS
)
STAGE_SECONDS: dict[Stage, Histogram] = _by(
    "stage", Stage, Histogram, "stage_seconds", "Time that a batch spends in a stage.", buckets=STAGE_BUCKETS
)

# Answers
CANDIDATES = _one(Counter, "candidates_total", "Pairs that shared a bucket and were verified.")
LINKS = _one(Counter, "links_total", "Candidate pairs found to be copies.")
DUPLICATES = _one(Counter, "duplicates_total", "New articles that were duplicates on arrival.")
CLUSTER_EVENTS: dict[Event, Counter] = _by("event", Event, Counter, "cluster_events_total", "Merges and splits.")
STORIES_MERGED = _one(Counter, "stories_merged_total", "Stories that the periodic merge joined to another.")

# Store
STORED_ARTICLES = _one(Gauge, "stored_articles", "Articles in the namespace.", **_LATEST)
EXPIRED = _one(Counter, "expired_articles_total", "Articles removed at the end of their retention.")
MISSING_MESSAGES = _one(
    Gauge, "missing_messages", "Messages that a rebuild could not read, until they would have expired.", **_LATEST
)
REDIS_MEMORY = _one(Gauge, "redis_memory_bytes", "Memory that Redis uses, over all primaries.", **_LATEST)
REDIS_MEMORY_LIMIT = _one(
    Gauge, "redis_memory_limit_bytes", "The lower of maxmemory and --max-memory; 0 if neither is set.", **_LATEST
)

# Models
MODEL_TIME: dict[Model, Gauge] = _by(
    "model", Model, Gauge, "model_timestamp_seconds", "When the model in use was published, in Unix time.", **_LATEST
)
RECENTER_SECONDS = _one(Gauge, "recenter_seconds", "Time that the last re-centering of topics took.", **_LATEST)
TOPIC_DRIFT = _one(Gauge, "topic_drift", "Share of sampled articles whose topic changed when re-centered.", **_LATEST)
LABELS_LEARNED = _one(Counter, "labels_learned_total", "Labelled articles that trained the classifier.")
LABELS_NOT_LEARNED = _one(
    Counter, "labels_not_learned_total", "Labelled articles that did not train it, as it has no room for their label."
)
LABEL_ACCURACY = _one(Gauge, "label_accuracy", "Share of recent labels predicted before they were learned.", **_LATEST)

# Health
RECOVERIES: dict[Recovery, Counter] = _by(
    "cause", Recovery, Counter, "recoveries_total", "Times that work resumed from the offsets in Redis."
)
PAUSED: dict[Pause, Gauge] = _by("cause", Pause, Gauge, "paused", "1 while any worker is not consuming.", **_HIGHEST)


def timed(stage: Any) -> AbstractContextManager[object]:
    return STAGE_SECONDS[stage].time()


def set_paused(cause: Pause | None) -> None:
    for name, gauge in PAUSED.items():
        gauge.set(name == cause)


def observe_latencies(seconds: ArrayLike) -> None:
    """Observe a whole batch in `LATENCY`. A producer whose clock is ahead of ours counts as no delay."""
    delays = np.maximum(np.asarray(seconds, dtype=np.float64), 0)
    counts = np.bincount(np.searchsorted(LATENCY_BUCKETS, delays))
    for bucket in np.flatnonzero(counts):
        LATENCY._buckets[bucket].inc(int(counts[bucket]))  # The library takes one observation a call.
    LATENCY._sum.inc(float(delays.sum()))


def forget_worker(pid: int, folder: Path) -> None:
    """Drop the lag and pauses of a worker that has exited. Its counts stay."""
    multiprocess.mark_process_dead(pid, str(folder))  # type: ignore[no-untyped-call]


def exposition(folder: Path) -> bytes:
    """The body of /metrics: the values of all workers, combined."""
    return generate_latest(_Workers(None, str(folder)))  # type: ignore[no-untyped-call]


class _Workers(multiprocess.MultiProcessCollector):
    """Leaves out a gauge that no worker has set yet, which the library would report as 0."""

    def collect(self) -> Any:
        library: Any = multiprocess.MultiProcessCollector
        families = library._read_metrics(map(str, Path(self._path).glob("*.db")))
        for family in families.values():
            if getattr(family, "_multiprocess_mode", None) == _LATEST["multiprocess_mode"]:
                family.samples = [sample for sample in family.samples if sample.timestamp]
        return library._accumulate_metrics(families, accumulate=True)
