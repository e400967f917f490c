"""A story's top terms. Features are hashes, so they are those of its first keywords that an article can spell."""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.stories.profiles import Profiles
from newsfold.stream.stories.steps import FEATURE_MASK
from newsfold.stream.text.words import Terms

TOP_TERMS = 8
_CONSIDERED = 24  # Of the story's keywords.


def top_terms(terms: Terms, articles: Profiles, stories: NDArray[np.void], rows: NDArray[np.intp]) -> list[str]:
    """For the stories of these articles, with spaces between them."""
    own, central = articles.steps["keywords"][rows], stories["keywords"][rows, :_CONSIDERED]
    same = (central & FEATURE_MASK)[:, :, None] == (own & FEATURE_MASK)[:, None, :]
    entries = np.take_along_axis(articles.entries[rows], same.argmax(axis=2), axis=1)
    spelled = same.any(axis=2) & (entries >= 0)
    spelled &= spelled.cumsum(axis=1) <= TOP_TERMS
    words, ends = terms.spell_entries(entries[spelled]), spelled.sum(axis=1).cumsum().tolist()
    return [" ".join(words[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
