"""How much each stem says of an article's event. Common words say little, and so does a site's own furniture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from newsfold.stream.stories.furniture import Floats, Furniture, furniture
from newsfold.stream.stories.stems import NUMBER, PAIR, Stems
from newsfold.stream.stories.usage import Usage
from newsfold.stream.text.tfidf import tf_idf
from newsfold.stream.text.weights import PRIOR_ARTICLES

# Under 1, so that many fairly rare words in common count for more than one very rare word.
POWER = 0.55
# The first word counts 1 + LEAD_BOOST times, and the boost has halved after LEAD_WORDS.
LEAD_BOOST, LEAD_WORDS = 4, 20
PAIR_WEIGHT = 0.35
# Every article is given one more word, which matches nothing, of this share of the greatest possible weight.
# Without it, a headline of two common words would match as well as a full report.
UNSAID = 0.7

# The common words of these are listed. Elsewhere a word is guessed to be the commoner the shorter it is, and the
# guess gives way the sooner. By letters, from none up: its share of articles, and how many articles that counts as.
LISTED_LANGUAGES = {"en", "zh"}
GUESSED_SHARE = np.array([0, 0, 0.4, 0.15, 0.04, 0.01, 0], np.float32)
GUESS_ARTICLES = np.array([0, 0, 10, 10, 15, 25, 60, 60, 60, PRIOR_ARTICLES], np.float32)


class Weights(NamedTuple):
    plain: Floats  # By stem: TF-IDF within its language.
    strength: Floats  # By stem: what its rank among the article's keywords goes by.
    unsaid: Floats  # By article: the strength of the word that matches nothing.
    furniture: Furniture


def weigh(stems: Stems, languages: Sequence[str | None], by_language: Usage, by_source: Usage) -> Weights:
    memory = np.float32(by_language.articles)
    articles = by_language.group * memory
    share = _share_in_language(stems, languages, by_language.holding * memory, articles)
    own = furniture(stems, by_language, by_source)
    strength = tf_idf(stems.counts, -np.log(np.maximum(share, own.share))) ** POWER
    strength *= 1 + LEAD_BOOST * LEAD_WORDS / (LEAD_WORDS + stems.places)
    strength[stems.kinds == PAIR] *= PAIR_WEIGHT
    unsaid = (UNSAID * (1 + LEAD_BOOST) * np.log(articles + PRIOR_ARTICLES) ** POWER).astype(np.float32)
    return Weights(tf_idf(stems.counts, -np.log(share)), strength, unsaid, own)


def _share_in_language(stems: Stems, languages: Sequence[str | None], holding: Floats, articles: Floats) -> Floats:
    """The share of its language's articles that hold each stem. It is always above 0 and below 1."""
    holding = np.maximum(holding, 1)
    total = np.maximum(stems.spread(articles), holding) + 1
    share: Floats = (holding + PRIOR_ARTICLES * stems.priors) / (total + PRIOR_ARTICLES)
    unlisted = np.array([language not in LISTED_LANGUAGES for language in languages], np.bool_)
    if unlisted.any():
        weight = GUESS_ARTICLES.take(stems.letters, mode="clip")
        guess = (holding - 1 + weight * GUESSED_SHARE.take(stems.letters, mode="clip")) / (total + weight)
        share = np.maximum(share, guess * stems.spread(unlisted) * (stems.kinds != NUMBER))
    return share
