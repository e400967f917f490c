"""The topic model that workers answer from."""

from functools import cached_property

import msgspec
import numpy as np

from newsfold.stream.models.bags import Counts
from newsfold.stream.models.distances import Indices, nearest
from newsfold.stream.models.settings import Distance
from newsfold.stream.models.space import Vocabulary, embed

NO_TOPIC = -1


class Topics(msgspec.Struct, dict=True):
    ids: list[str]
    centers: np.ndarray  # (topics, dimensions)
    distance: Distance
    features: np.ndarray  # (words,)
    rarity: np.ndarray  # (words,)
    axes: np.ndarray  # (words, dimensions)
    profiles: list[list[int]]  # Each topic's strongest features.
    generation: int

    def assign(self, counts: Counts) -> list[str | None]:
        """Each article's topic. One that has none of the model's words has none."""
        return [None if number == NO_TOPIC else self.ids[number] for number in self.numbers(counts).tolist()]

    def numbers(self, counts: Counts) -> Indices:
        vectors = self._vocabulary.weigh(counts)
        numbers, _ = nearest(embed(vectors, self.axes), self.centers, self.distance)
        return np.where(np.diff(vectors.indptr) > 0, numbers, NO_TOPIC)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.features, self.rarity)
