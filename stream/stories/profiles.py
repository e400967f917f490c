"""What stories compare: an article's heaviest keywords, with those near its start counting most."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from xxhash import xxh3_64_intdigest

from newsfold.stream.articles.article import Article
from newsfold.stream.compiling import kernel
from newsfold.stream.text.counting import FEATURE_BITS
from newsfold.stream.text.kernels import scramble
from newsfold.stream.text.words import Terms

KEYWORDS = 48
# A keyword is its weight << FEATURE_BITS | its feature, so keywords sort by weight. A list of them runs from the
# heaviest down, is padded with zeros, and has a length of UNIT.
UNIT = (1 << 32 - FEATURE_BITS) - 1
FEATURE_MASK = (1 << FEATURE_BITS) - 1
DAY = 86_400_000

PROFILE = np.dtype(
    [
        ("fingerprint", "i8"),  # Of its id and content. It names the story that the article starts.
        ("day", "f4"),
        ("brevity", "f4"),  # From 1 for a short report to 0 for a long one.
        ("keywords", "u4", KEYWORDS),
        ("trust", "f4", KEYWORDS),  # How much a match on each keyword counts, from 0 to 1.
        ("entries", "i4", KEYWORDS),  # Each keyword's place in `Terms.counts.data`.
    ]
)

# The first word counts 1 + LEAD_BOOST times, and the boost has halved after LEAD_WORDS.
LEAD_BOOST, LEAD_WORDS = 2, 25
# Short reports are often one template, such as a dividend notice, filled in for different events. So in them a
# match counts only as far as the word is rare: from not at all to fully, between these shares of the rarest's IDF.
STOCK_WORD, TELLING_WORD = 0.3, 0.6
SHORT_REPORT, LONG_REPORT = 40, 190  # Distinct words.


def profiles(terms: Terms, vectors: "csr_array[np.float32]", articles: Sequence[Article], now: int) -> NDArray[np.void]:
    """A PROFILE for each article. `vectors` has the entries of `terms.counts`."""
    found = np.zeros(len(articles), PROFILE)
    names = (f"{article.id}\n{article.published_at}\n{article.title}".encode() for article in articles)
    found["fingerprint"] = np.fromiter(map(xxh3_64_intdigest, names), np.uint64).view(np.int64)
    found["day"] = [(now if article.published_at is None else article.published_at) / DAY for article in articles]
    counts = terms.counts
    _fill(found, counts.indptr, counts.indices, counts.data, vectors.data, terms.mentions)
    return found


@kernel()
def heaviest(
    weights: NDArray[np.float32], features: NDArray[np.int32], keywords: NDArray[np.uint32]
) -> NDArray[np.int32]:
    """Fill `keywords` with the heaviest features, and return where in `features` each one is.

    >>> keywords = np.zeros(2, np.uint32)
    >>> heaviest(np.float32([3, 1, 4]), np.int32([7, 8, 9]), keywords).tolist()
    [2, 0]
    >>> (keywords & FEATURE_MASK).tolist(), ((keywords >> FEATURE_BITS) / UNIT).round(2).tolist()
    ([9, 7], [0.8, 0.6])
    """
    # A counting sort by coarse weight, since comparison sorts spend most of their time on mispredicted branches.
    levels, order = 256, np.empty(len(weights), np.int32)
    starts, top = np.zeros(levels + 1, np.int32), weights.max() if len(weights) else 1
    for weight in weights:
        starts[levels - int(weight / top * (levels - 1))] += 1
    for level in range(levels):
        starts[level + 1] += starts[level]
    for at, weight in enumerate(weights):
        level = levels - 1 - int(weight / top * (levels - 1))
        order[starts[level]] = at
        starts[level] += 1
    order, squares = order[: len(keywords)], 0.0
    for chosen in order:
        squares += weights[chosen] ** 2
    scale = UNIT / math.sqrt(squares) if squares else 0.0
    keywords[:] = 0
    for rank, chosen in enumerate(order):
        keywords[rank] = max(int(weights[chosen] * scale), 1) << FEATURE_BITS | features[chosen]
    return order


@kernel()
def _fill(
    found: NDArray[np.void],
    bounds: NDArray[np.int32],
    features: NDArray[np.int32],
    counts: NDArray[np.float32],
    weights: NDArray[np.float32],
    mentions: NDArray[np.void],
) -> None:
    for row in range(len(found)):
        profile, start, end = found[row], bounds[row], bounds[row + 1]
        boosted = np.empty(end - start, np.float32)
        for at in range(start, end):
            boosted[at - start] = weights[at] * (1 + LEAD_BOOST * LEAD_WORDS / (LEAD_WORDS + mentions[at]["place"]))
            profile["fingerprint"] = scramble(profile["fingerprint"] ^ features[at])
        profile["brevity"] = min(max((LONG_REPORT - (end - start)) / (LONG_REPORT - SHORT_REPORT), 0), 1)
        chosen, trust, rarest = heaviest(boosted, features[start:end], profile["keywords"]), profile["trust"], 0.0
        for rank, at in enumerate(chosen):
            profile["entries"][rank] = start + at
            trust[rank] = weights[start + at] / (1 + math.log(counts[start + at]))  # Its IDF, up to a factor.
            rarest = max(rarest, trust[rank])
        for rank in range(len(chosen)):
            telling = (trust[rank] / rarest - STOCK_WORD) / (TELLING_WORD - STOCK_WORD)
            trust[rank] = min(max(telling, 1 - profile["brevity"]), 1)
