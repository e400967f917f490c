"""Pairs as a headline feed would send them, with the verdict that their whole texts leave no doubt about."""

import random
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from newsfold.stream.articles.article import Article
from newsfold.stream.copies.pairs import Pairs
from training.editing import cut

HEADLINE_ONLY_SHARE = 0.4
SNIPPET_WORDS = (15, 60)
LEAST_WORDS = 100  # In a whole text.
SAME_TEXT, OTHER_TEXT = 0.8, 0.3  # Overlaps.


def shorten(articles: Sequence[Article], seed: str) -> list[Article]:
    chance = random.Random(seed)
    lengths = (0 if chance.random() < HEADLINE_ONLY_SHARE else chance.randint(*SNIPPET_WORDS) for _ in articles)
    return [replace(article, text=cut(article.text, length)) for article, length in zip(articles, lengths, strict=True)]


def plain_verdicts(whole: Pairs) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which pairs are plainly copies, and which plainly are not."""
    comparable = whole.titled & (whole.words >= LEAST_WORDS)
    unchanged = whole.least["changed_figures"] + whole.least["swapped_subjects"] == 0
    same = (whole.containment >= SAME_TEXT) & unchanged & (whole.most["opening_shared"] >= SAME_TEXT)
    return comparable & same, comparable & (whole.overlap <= OTHER_TEXT)
