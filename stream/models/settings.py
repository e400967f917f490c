"""How topics are found, and how often."""

from datetime import timedelta
from typing import Annotated, Literal

from msgspec import Meta

from newsfold.stream.errors import UsageError
from newsfold.stream.settings import Settings, about

Distance = Literal["cosine", "euclidean", "pearson"]

MAX_TOPICS = 10_000
MAX_LABELS = 256
SAMPLE = 8_000  # Articles that topics are found in, unless there are very many topics.
SAMPLE_PER_TOPIC = 4

TopicCount = Annotated[int, Meta(ge=1, le=MAX_TOPICS)]


class ModelSettings(Settings, frozen=True):
    topics: Annotated[TopicCount | None, about("Number of topics. Default: Canopy chooses.")] = None
    t1: Annotated[float | None, about("A point within this distance of a canopy joins it. Default: from the data.")] = (
        None
    )
    t2: Annotated[
        float | None, about("A point within this distance of a canopy starts none. Default: from the data.")
    ] = None
    distance: Annotated[Distance, about("Distance for Canopy and K-Means.")] = "cosine"
    max_iterations: Annotated[int, about("K-Means stops after this many passes.", ge=1)] = 20
    convergence_delta: Annotated[float, about("K-Means stops once no center moves farther than this.", ge=0)] = 1e-4
    recenter_every: Annotated[timedelta, about("Time between re-centerings of the topics.")] = timedelta(minutes=10)
    topic_window: Annotated[int, about("Topics are drawn from about this many of the latest articles.", ge=10)] = 40_000

    def __post_init__(self) -> None:
        check_thresholds(self.t1, self.t2)
        if self.topics is not None and self.t1 is not None:
            raise UsageError("give either --topics, or --t1 and --t2")

    @property
    def sample_size(self) -> int:
        return max(min(SAMPLE, self.topic_window), SAMPLE_PER_TOPIC * (self.topics or 0))


def check_thresholds(t1: float | None, t2: float | None) -> None:
    if (t1 is None) != (t2 is None):
        raise UsageError("give both --t1 and --t2, or neither")
    if t1 is not None and t2 is not None and not t1 > t2 >= 0:
        raise UsageError("--t1 must be greater than --t2, which must not be negative")
