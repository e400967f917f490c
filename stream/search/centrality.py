"""How well each of a story's headlines names its event."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.search.words import LONG, SHORT, split

SHORT_WEIGHT = 0.3  # In most languages, short words are mostly grammar.
FULL_LENGTH = 8  # Words. A shorter headline gains nothing by it, or a bare "Iran" would be the most central.
TERM_BONUS = 0.5  # A top term, which the bodies give, counts as if this share more of the headlines had it.
COMMENT_WEIGHT = 0.6

# A question, or a rubric such as "OPINION:", seldom says what happened.
_COMMENT = re.compile(r"^[A-Z ]{5,}:|[?？]\s*$")


def centrality(
    headlines: Sequence[str], stories: Sequence[int], weights: Sequence[float], terms: Sequence[str]
) -> NDArray[np.float64]:
    """Each headline's mean cosine with the others of its story. `stories` holds each one's place in `terms`.

    >>> headlines = ["A big week ahead", "Senate hears Kavanaugh", "Kavanaugh faces Senate in big week", "Senate rows"]
    >>> headlines[centrality(headlines, [0, 0, 0, 0], [1, 1, 1, 1], ["kavanaugh senate"]).argmax()]
    'Kavanaugh faces Senate in big week'
    """
    story, weight = np.array(stories, np.int64), np.array(weights, np.float64)
    headline, word = np.divmod(_owned_words(headlines), 1 << 32)
    worth = np.where((word >= SHORT) & (word < LONG), SHORT_WEIGHT, 1)
    unit = worth / np.sqrt(np.maximum(np.bincount(headline, worth**2), FULL_LENGTH))[headline]

    in_story = story[headline] << 32 | word
    _, alike = np.unique(in_story, return_inverse=True)
    own = unit * weight[headline]
    others = (np.bincount(alike, own)[alike] - own) / np.bincount(story, weight)[story[headline]]
    shared = others + TERM_BONUS * unit * np.isin(in_story, _owned_words(terms))
    discount = np.array([COMMENT_WEIGHT if _COMMENT.search(text) else 1.0 for text in headlines])
    return np.asarray(np.bincount(headline, unit * shared, len(headlines)) * discount, np.float64)


def _owned_words(texts: Sequence[str]) -> NDArray[np.int64]:
    """The distinct words of each text, as the text's number << 32 | the word."""
    words = split(texts)
    return np.unique(np.repeat(np.arange(len(texts)), words.counts()) << 32 | words.hashes)
