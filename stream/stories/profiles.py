"""What stories compare: an article's heaviest stems, with its source."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest, xxh32_intdigest

from newsfold.stream.articles.article import Article
from newsfold.stream.stories.furniture import wording_rise
from newsfold.stream.stories.stems import MOST_STEMS, Stems
from newsfold.stream.stories.steps import KEYWORDS, STEP, UNIT
from newsfold.stream.stories.weighing import Weights
from newsfold.stream.text.counting import FEATURE_BITS
from newsfold.stream.text.words import Terms

Value = TypeVar("Value", np.int32, np.float32)

_OPENING = 100  # Characters of the body that go into a fingerprint, with its length.


class Profiles(NamedTuple):
    steps: NDArray[np.void]  # Each article as a story of its own, still without a day.
    entries: NDArray[np.int32]  # (articles, KEYWORDS): each keyword's place in `Terms.counts.data`, or -1.


def fingerprints(articles: Sequence[Article]) -> NDArray[np.int64]:
    """Of each article's id and content."""
    names = (f"{a.id}\n{a.published_at}\n{a.title}\n{len(a.text)}\n{a.text[:_OPENING]}".encode() for a in articles)
    return np.fromiter(map(xxh3_64_intdigest, names), np.uint64).view(np.int64)


def profiles(terms: Terms, stems: Stems, weights: Weights, names: NDArray[np.int64], sources: list[str]) -> Profiles:
    """`names` are the articles' fingerprints."""
    chosen, own = _strongest(stems, weights.strength), weights.furniture

    def of_keywords(values: NDArray[Value], padding: int = 0) -> NDArray[Value]:
        return np.append(values, np.array(padding, values.dtype)).take(chosen)

    strength = of_keywords(weights.strength)
    strength /= np.sqrt((strength**2).sum(axis=1) + weights.unsaid**2)[:, None]
    counted = np.ceil(strength * of_keywords(own.credit) * UNIT).astype(np.uint32)
    stock, boilerplate = ((strength**2 * of_keywords(kind)).sum(axis=1) for kind in (own.stock, own.boilerplate))
    rise = wording_rise(stock, boilerplate, np.diff(terms.counts.indptr))

    steps = np.zeros(len(names), STEP)
    steps["story"] = steps["article"] = names
    steps["size"] = steps["majority"] = 1
    steps["keywords"] = counted << FEATURE_BITS | of_keywords(stems.features).astype(np.uint32)
    steps["source"] = [xxh32_intdigest(source.encode()) for source in sources]
    # Articles without a source may come from many, and then their common words are no one's stock.
    steps["routine"] = own.routine + rise * np.array([source != "" for source in sources], np.bool_)
    return Profiles(steps, of_keywords(stems.entries, -1))


def whole_words(terms: Terms, found: Profiles) -> NDArray[np.uint32]:
    """The same keywords under their whole words' features, which is what format 1 has in its centroids."""
    features = np.append(terms.counts.indices, 0).take(found.entries).astype(np.uint32)
    return np.where(found.entries >= 0, found.steps["keywords"] >> FEATURE_BITS << FEATURE_BITS | features, 0)


def _strongest(stems: Stems, strength: NDArray[np.float32]) -> NDArray[np.int32]:
    """(articles, KEYWORDS): the indices of each article's strongest stems, in order, then -1."""
    sizes = np.diff(stems.bounds)
    columns = np.arange(max(sizes.max(initial=0), KEYWORDS), dtype=np.int32)
    # A positive float sorts as its bits do. The lowest of them make way for the stem's place in its row.
    keys = np.zeros((len(sizes), len(columns)), np.int32)
    keys[columns < sizes[:, None]] = strength.view(np.int32) & -MOST_STEMS
    keys |= columns
    keys.sort(axis=1)
    best = keys[:, : -KEYWORDS - 1 : -1]
    return np.where(best >= MOST_STEMS, stems.bounds[:-1, None] + (best & MOST_STEMS - 1), np.int32(-1))
