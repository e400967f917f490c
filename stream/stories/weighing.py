"""How much each stem says of an article's event. Common words say little, and so does a site's own furniture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.stories.stems import NUMBER, PAIR, Stems
from newsfold.stream.stories.usage import Usage
from newsfold.stream.text.tfidf import tf_idf
from newsfold.stream.text.weights import PRIOR_ARTICLES

Floats = NDArray[np.float32]

# Under 1, so that many fairly rare words in common count for more than one very rare word.
POWER = 0.55
# The first word counts 1 + LEAD_BOOST times, and the boost has halved after LEAD_WORDS.
LEAD_BOOST, LEAD_WORDS = 4, 25
PAIR_WEIGHT = 0.4
# Every article is given one more word, which matches nothing, of this share of the greatest possible weight.
# Without it, a headline of two common words would match as well as a full report.
UNSAID = 0.7

# The common words of these are listed. Elsewhere a word is guessed to be the commoner the shorter it is, and the
# guess gives way the sooner. By letters, from none up: its share of articles, and how many articles that counts as.
LISTED_LANGUAGES = {"en", "zh"}
GUESSED_SHARE = np.float32([0, 0, 0.4, 0.15, 0.04, 0.01, 0])
GUESS_ARTICLES = np.float32([0, 0, 10, 10, 15, 25, 60, 60, 60, PRIOR_ARTICLES])

# What a source repeats.
CHANCE_USES = 2  # So many uses of a word are taken to be chance, or other words that share its cell.
FEW_ARTICLES = 20  # Counts out of about this many articles are half believed.
SOURCE_SLACK = 2  # A source may use a word this many times as often as its language does.

# A source's reports of different events can be one template filled in, as market quotes and dividend notices are.
# So it takes more for a report to join a story of the same source: a little always, and more by the share of its
# words that are figures, and by the share of a short report's weight that is on the source's stock words.
SAME_SOURCE = 0.05
FEW_FIGURES, PER_FIGURES = 0.12, 4
FEW_STOCK_WORDS, PER_STOCK_WORDS = 0.35, 2
STOCK_WORD, TELLING_WORD = 3, 5.5  # Inverse frequencies in the source's articles: one in 20, and one in 250.
SHORT_REPORT, LONG_REPORT = 40, 190  # Distinct words.
YOUNG_SOURCE = 100  # Articles. Until it has well over this many, its stock words may be those of one big event.


class Weights(NamedTuple):
    plain: Floats  # By stem: TF-IDF within its language.
    strength: Floats  # By stem: what its rank among the article's keywords goes by.
    credit: Floats  # By stem: how far a match on it counts, from 0 to 1. It is low if no other source uses it.
    stock: Floats  # By stem: how far it is one of the source's stock words, from 0 to 1.
    unsaid: Floats  # By article: the strength of the word that matches nothing.
    routine: Floats  # By article: what raises the threshold within its source, before stock words.


def weigh(stems: Stems, languages: Sequence[str | None], by_language: Usage, by_source: Usage) -> Weights:
    in_language = by_language.group * np.float32(by_language.articles)
    share = _share_in_language(stems, languages, by_language.holding * np.float32(by_language.articles), in_language)

    # These four are counts over the sources' shorter memory.
    scale = np.float32(by_source.articles)
    articles, own_articles = by_language.group * scale, np.minimum(by_source.group, by_language.group) * scale
    uses, own_uses = by_language.holding * scale, np.minimum(by_source.holding, by_language.holding) * scale
    own_uses = np.minimum(own_uses, stems.spread(own_articles))  # Cells are shared, so a count can be too high.
    # A source's habits show only beside other sources.
    contrast = (articles - own_articles) / (articles - own_articles + FEW_ARTICLES)
    repeated = own_uses - CHANCE_USES
    own_share = repeated * stems.spread(contrast / (own_articles + FEW_ARTICLES) / SOURCE_SLACK)
    expected = own_articles / (articles + 1)
    exclusive = (repeated / (uses + CHANCE_USES) - stems.spread(expected)) * stems.spread(contrast / (1 - expected))
    own_rarity = np.log(stems.spread(own_articles + YOUNG_SOURCE) / np.maximum(own_uses, 1))

    strength = tf_idf(stems.counts, -np.log(np.maximum(share, own_share))) ** POWER
    strength *= 1 + LEAD_BOOST * LEAD_WORDS / (LEAD_WORDS + stems.places)
    strength[stems.kinds == PAIR] *= PAIR_WEIGHT
    figures = stems.totals(stems.counts * (stems.kinds == NUMBER)) / (
        stems.totals(stems.counts * (stems.kinds != PAIR)) + CHANCE_USES
    )
    return Weights(
        plain=tf_idf(stems.counts, -np.log(share)),
        strength=strength,
        credit=1 - exclusive.clip(0, 1) ** 2,
        stock=((TELLING_WORD - own_rarity) / (TELLING_WORD - STOCK_WORD)).clip(0, 1),
        unsaid=UNSAID * (1 + LEAD_BOOST) * np.log(in_language + PRIOR_ARTICLES) ** POWER,
        routine=SAME_SOURCE * contrast + PER_FIGURES * np.maximum(figures - FEW_FIGURES, 0),
    )


def stock_rise(stock_share: Floats, distinct_words: NDArray[np.integer]) -> Floats:
    """What an article's weight on stock words adds to its `routine`."""
    brevity = ((LONG_REPORT - distinct_words) / (LONG_REPORT - SHORT_REPORT)).clip(0, 1).astype(np.float32)
    return PER_STOCK_WORDS * np.maximum(stock_share * brevity - FEW_STOCK_WORDS, np.float32(0))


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
