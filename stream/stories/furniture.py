"""What a source repeats, such as its name, its credits or a template, is no event."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.stories.stems import NUMBER, PAIR, Stems
from newsfold.stream.stories.usage import Usage

Floats = NDArray[np.float32]

CHANCE_USES = 2  # So many uses of a word are put down to chance, or to other words that share its cell.
FEW_ARTICLES = 20  # Counts out of about this many articles are half believed.
SLACK = 2  # A source may use a word this many times as often as its language does.

# A source's reports of different events can be one template filled in, as market quotes and dividend notices are.
# So it takes more for a report to join a story of the same source: a little always,
SAME_SOURCE = 0.05
# more by the share of its words that are figures, of which a long one, such as a price, counts several times,
USUAL_FIGURES, FEW_FIGURES, PER_FIGURES = 2, 0.11, 4  # Any headline may have the first two.
LONG_FIGURE, LONG_FIGURE_TIMES = 4, 2.5
# and more by the share of a short report's weight that is on the source's stock words.
FEW_STOCK_WORDS, PER_STOCK_WORDS = 0.35, 2
STOCK_WORD, TELLING_WORD = 3, 5.5  # Inverse frequencies in the source's articles: one in 20, and one in 250.
SHORT_REPORT, LONG_REPORT = 40, 190  # Distinct words.
YOUNG_FEED, GROWN_FEED = 100, 500  # Articles. A young feed's stock words may be those of one big event.
# The same goes, at any length, for weight on words that are in this much more of its articles than of others'.
SOME_ARTICLES, MANY_ARTICLES = 0.05, 0.2


class Furniture(NamedTuple):
    share: Floats  # By stem: the share of articles that its source's use of it is as bad as.
    credit: Floats  # By stem: how far a match on it counts, from 0 to 1.
    stock: Floats  # By stem: how far it is one of the source's stock words, from 0 to 1.
    boilerplate: Floats  # By stem: how far it is in many of the source's articles and few of others', from 0 to 1.
    routine: Floats  # By article: what raises the threshold within its source, before `wording_rise`.


def furniture(stems: Stems, by_language: Usage, by_source: Usage) -> Furniture:
    # All four are counts over the sources' shorter memory. Cells are shared, so a count can be too high.
    memory = np.float32(by_source.articles)
    articles, uses = by_language.group * memory, by_language.holding * memory
    own_articles = np.minimum(by_source.group * memory, articles)
    own_uses = np.minimum(np.minimum(by_source.holding * memory, uses), stems.spread(own_articles))

    # A source's habits show only beside other sources.
    contrast = (articles - own_articles) / (articles - own_articles + FEW_ARTICLES)
    repeated, expected = own_uses - CHANCE_USES, own_articles / (articles + 1)
    elsewhere = (uses - own_uses) / stems.spread(articles - own_articles + 1)  # Its share of other sources' articles.
    # Two kinds of word get no credit: those in all of the source's articles, and those that no other source uses.
    constant = (repeated / stems.spread(own_articles + CHANCE_USES) - SLACK * elsewhere) * stems.spread(contrast)
    exclusive = (repeated / (uses + CHANCE_USES) - stems.spread(expected)) * stems.spread(contrast / (1 - expected))
    own_rarity = np.log(stems.spread(own_articles + YOUNG_FEED) / np.maximum(repeated, 1))
    grown = ((articles - YOUNG_FEED) / (GROWN_FEED - YOUNG_FEED)).clip(0, 1)
    return Furniture(
        share=(repeated / stems.spread(own_articles + FEW_ARTICLES) - elsewhere) * stems.spread(contrast / SLACK),
        credit=(1 - constant.clip(0, 1)) * (1 - exclusive.clip(0, 1) ** 2),
        stock=((TELLING_WORD - own_rarity) / (TELLING_WORD - STOCK_WORD)).clip(0, 1) * stems.spread(grown),
        boilerplate=((constant - SOME_ARTICLES) / (MANY_ARTICLES - SOME_ARTICLES)).clip(0, 1),
        routine=SAME_SOURCE * contrast + PER_FIGURES * np.maximum(_share_of_figures(stems) - FEW_FIGURES, 0),
    )


def wording_rise(stock_share: Floats, boilerplate_share: Floats, distinct_words: NDArray[np.int32]) -> Floats:
    """What an article's weight on stock words or boilerplate adds to its `routine`."""
    brevity = ((LONG_REPORT - distinct_words) / (LONG_REPORT - SHORT_REPORT)).clip(0, 1).astype(np.float32)
    repeated: Floats = np.maximum(stock_share * brevity, boilerplate_share)
    rise: Floats = PER_STOCK_WORDS * (repeated - FEW_STOCK_WORDS).clip(min=0)
    return rise


def _share_of_figures(stems: Stems) -> Floats:
    times = np.where(stems.letters < LONG_FIGURE, np.float32(1), np.float32(LONG_FIGURE_TIMES))
    figures, words = stems.counts * (stems.kinds == NUMBER) * times, stems.counts * (stems.kinds != PAIR)
    return (stems.totals(figures) - USUAL_FIGURES) / (stems.totals(words) + USUAL_FIGURES)
