"""Draws the articles that topics are found in."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.stream.models.bags import trimmed
from newsfold.stream.models.sample import Sample, sample_ranks
from newsfold.stream.text.words import Terms

KEYWORD_WEIGHT = 0.12  # Words that weigh this much in a sampled article are spelled, to name topics with:
KEYWORDS = 1_500  # this many a batch, and one more for each topic asked for.


def draw_sample(
    terms: Terms, vectors: csr_array, ids: Sequence[str], offered: NDArray[np.intp], share: float, topics: int
) -> Sample | None:
    """About this share of the `offered` rows, the same ones on every worker."""
    rows = offered[sample_ranks([ids[row] for row in offered.tolist()]) <= share]
    if not len(rows):
        return None
    drawn = np.zeros(len(ids), np.bool_)
    drawn[rows] = True
    words = _keywords(terms, vectors, drawn, KEYWORDS + topics)
    counts = terms.counts if drawn.all() else terms.counts[rows]
    languages = [terms.languages[row] for row in rows.tolist()]
    return Sample([ids[row] for row in rows.tolist()], trimmed(counts), words, languages)


def _keywords(terms: Terms, vectors: csr_array, rows: NDArray[np.bool_], limit: int) -> dict[int, str]:
    """The spelling of the words that stand out in the most of these rows. A bare number names nothing."""
    entries = np.flatnonzero(rows.repeat(np.diff(vectors.indptr)) & (vectors.data >= KEYWORD_WEIGHT))
    features, first, uses = np.unique(vectors.indices[entries], return_index=True, return_counts=True)
    best = np.lexsort((-vectors.data[entries[first]], -uses))[:limit]
    words = zip(features[best].tolist(), terms.spell_entries(entries[first[best]]), strict=True)
    return {feature: word for feature, word in words if not word.isdigit()}
