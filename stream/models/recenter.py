"""Finds the topics of a sample, keeping the ids of those that were there before."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from xxhash import xxh3_64_hexdigest

from newsfold.stream.models.canopy import adaptive_seeds, canopy_seeds
from newsfold.stream.models.distances import Dense, Indices, paired
from newsfold.stream.models.kmeans import Clustering, groups, kmeans, membership, spread_seeds, totals
from newsfold.stream.models.sample import Sample
from newsfold.stream.models.settings import MAX_TOPICS, ModelSettings
from newsfold.stream.models.space import Vocabulary, embed, principal_axes
from newsfold.stream.models.summary import TopicSummary
from newsfold.stream.models.topics import NO_TOPIC, Topics

MIN_DIMENSIONS, MAX_DIMENSIONS = 48, 128
BATCH = 2_048
RESTARTS = 8
TRIAL_POINTS = 3_000  # Restarts are compared on this many.
WORTH_MOVING = 0.03  # New topics replace the present ones only if they cut the mean distance by this share,
STEADY_K = 1.5  # or if Canopy's K has grown or shrunk by this factor.
PROFILE = 40
SAME_THEME = 1 / 8  # Of their profiles, which two topics share if one is to inherit the other's id.
TERMS, ARTICLES = 10, 10


class Recentered(NamedTuple):
    topics: Topics
    summaries: list[TopicSummary]
    drift: float | None  # The share of the sample whose topic id changed. None for the first model.


def recenter(sample: Sample, previous: Topics | None, settings: ModelSettings) -> Recentered:
    """The same sample, topics and settings always give the same result."""
    random = np.random.default_rng(0)
    vocabulary = Vocabulary.of(sample.counts, sample.languages)
    vectors = vocabulary.weigh(sample.counts)
    dimensions = min(max(2 * (settings.topics or 0) + 5, MIN_DIMENSIONS), MAX_DIMENSIONS)
    axes = principal_axes(vectors, dimensions, random)
    points = embed(vectors, axes)
    before = previous.numbers(sample.counts) if previous else np.full(len(points), NO_TOPIC)
    centers, members, _ = _cluster(points, before, settings, random)

    profiles = _profiles(membership(members, len(centers)) @ vectors, vocabulary)
    typical = _typical(sample.ids, members, paired(points, centers[members], settings.distance))
    generation = previous.generation + 1 if previous else 0
    kept = _inherit(previous, before, members, profiles) if previous else {}
    # An id comes from an article, not a counter, so a Redis that rolled back does not give it to another theme.
    ids = [kept.get(n) or "t" + xxh3_64_hexdigest(own[0].encode(), generation)[:10] for n, own in enumerate(typical)]
    shares = (np.bincount(members, minlength=len(ids)) / len(members)).tolist()
    summaries = [
        TopicSummary(name, [sample.words[word] for word in profile if word in sample.words][:TERMS], articles, share)
        for name, profile, articles, share in zip(ids, profiles, typical, shares, strict=True)
    ]
    topics = Topics(ids, centers, settings.distance, vocabulary.features, vocabulary.rarity, axes, profiles, generation)
    drift = float((np.array([*previous.ids, ""])[before] != np.array(ids)[members]).mean()) if previous else None
    return Recentered(topics, summaries, drift)


def _cluster(points: Dense, before: Indices, settings: ModelSettings, random: np.random.Generator) -> Clustering:
    """Go on from the present topics, unless a fresh start is clearly better."""
    seeds = _fresh_seeds(points, settings, random)
    known = before != NO_TOPIC
    if not known.any():
        return _settle(points, seeds, settings)
    _, numbers, sizes = np.unique(before[known], return_inverse=True, return_counts=True)
    means = (totals(points[known], numbers, len(sizes)) / sizes[:, None]).astype(points.dtype)
    if settings.topics is None and not 1 / STEADY_K < len(seeds) / len(means) < STEADY_K:
        return _settle(points, seeds, settings)
    present = _settle(points, means, settings)
    fresh = _settle(points, seeds if settings.topics else seeds[: len(means)], settings)
    if settings.topics and not len(fresh.centers) <= len(present.centers) <= settings.topics:
        return fresh
    return fresh if fresh.cost < present.cost * (1 - WORTH_MOVING) else present


def _fresh_seeds(points: Dense, settings: ModelSettings, random: np.random.Generator) -> Dense:
    """Canopy's seeds, or else the best of a few trials with the user's K."""
    if settings.t1 is not None and settings.t2 is not None:
        return canopy_seeds(points[:MAX_TOPICS], settings.t1, settings.t2, settings.distance)
    if settings.topics is None:
        return adaptive_seeds(points, settings.distance)
    k = min(settings.topics, len(points))
    restarts = min(RESTARTS, RESTARTS * 20 // k)  # The more centers, the less one start differs from another.
    if restarts < 2:
        return spread_seeds(points, k, settings.distance, random)
    some = points[:TRIAL_POINTS]
    trials = (_settle(some, spread_seeds(some, k, settings.distance, random), settings) for _ in range(restarts))
    return min(trials, key=lambda trial: trial.cost).centers


def _settle(points: Dense, seeds: Dense, settings: ModelSettings) -> Clustering:
    """K-Means, less the centers that end with no member."""
    batch = max(BATCH, len(seeds))
    found = kmeans(points, seeds, settings.distance, settings.max_iterations, settings.convergence_delta, batch)
    used, members = np.unique(found.members, return_inverse=True)
    return Clustering(found.centers[used], members, found.cost)


def _profiles(sums: csr_array, vocabulary: Vocabulary) -> list[list[int]]:
    """Each topic's strongest features, given its members' summed vectors."""
    return [
        vocabulary.features[sums.indices[start + np.argsort(-sums.data[start:end])[:PROFILE]]].tolist()
        for start, end in pairwise(sums.indptr)
    ]


def _typical(ids: list[str], members: Indices, far: Dense) -> list[list[str]]:
    """The articles nearest to each center."""
    order = far.argsort(kind="stable")
    return [[ids[row] for row in order[rows[:ARTICLES]]] for rows in groups(members[order], members.max() + 1)]


def _inherit(previous: Topics, before: Indices, members: Indices, profiles: list[list[int]]) -> dict[int, str]:
    """Pair new topics with old, those with the most articles in common first, if they are about the same thing."""
    kept, free = dict[int, str](), set(range(len(previous.ids)))
    for (old, new), _ in Counter(zip(before.tolist(), members.tolist(), strict=True)).most_common():
        if old in free and new not in kept:
            was, now = set(previous.profiles[old]), set(profiles[new])
            if len(was & now) >= SAME_THEME * min(len(was), len(now)):
                kept[new] = previous.ids[old]
                free.remove(old)
    return kept
