"""The words of each article, counted once and shared by stories, topics and labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.stream.articles.article import Article
from newsfold.stream.text import counting, vocabulary
from newsfold.stream.text.fold import code_points, smooth
from newsfold.stream.text.lexicon import FIRST_HAN, LAST_HAN, Lexicon
from newsfold.stream.text.settings import WordSettings
from newsfold.stream.text.spans import split_chinese

FEATURES = 1 << counting.FEATURE_BITS


@dataclass(frozen=True)
class Terms:
    counts: "csr_array[np.float32]"  # (articles, FEATURES), with each row's features in order.
    mentions: NDArray[np.void]  # A `counting.MENTION` for each stored count.
    text: NDArray[np.uint32]  # The folded text that mentions point into.
    languages: Sequence[str | None] = ()  # By article, once `Stories.read` has found them.

    def take(self, rows: Sequence[int] | NDArray[np.integer]) -> "Terms":
        rows = np.asarray(rows, np.intp)
        counts = self.counts[rows]
        shifts = np.repeat(self.counts.indptr[rows] - counts.indptr[:-1], np.diff(counts.indptr))
        languages = [self.languages[row] for row in rows.tolist()] if self.languages else ()
        return Terms(counts, self.mentions.take(np.arange(counts.nnz) + shifts), self.text, languages)

    def spell(self, row: int, features: Iterable[int]) -> list[str]:
        """The words behind `features`, each of which must occur in the article at `row`."""
        start, end = self.counts.indptr[row : row + 2]
        return self.spell_entries(start + self.counts.indices[start:end].searchsorted(np.fromiter(features, np.int32)))

    def spell_entries(self, entries: NDArray[np.integer]) -> list[str]:
        """The words behind these places in `counts.data`."""
        # One string with a line for each word is decoded far sooner than each word alone.
        starts, lengths = self.mentions["start"][entries], self.mentions["length"][entries].astype(np.intp) + 1
        ends = lengths.cumsum()
        points: NDArray[np.uint32] = self.text[np.arange(lengths.sum()) + (starts - ends + lengths).repeat(lengths)]
        points[ends - 1] = ord("\n")
        return points.tobytes().decode("utf-32-le").split("\n")[:-1]


class Segmenter:
    """Finds the words of a headline and body, drops stop words, and counts the rest by their hash.

    >>> terms = Segmenter(WordSettings()).read([Article("a", "Floods in Beijing", "The flood: 我们在北京大学")])
    >>> sorted(zip(terms.spell(0, terms.counts.indices), terms.counts.data.tolist()))
    [('beijing', 1.0), ('floods', 2.0), ('北京大学', 1.0)]
    """

    def __init__(self, settings: WordSettings) -> None:
        priors = dict.fromkeys(vocabulary.read_words(vocabulary.COMMON_WORDS), counting.COMMON)
        for path in filter(None, (vocabulary.STOP_WORDS, settings.stop_words)):
            priors |= dict.fromkeys(vocabulary.read_words(path), counting.STOP)
        self._listed = counting.list_words(*_join(list(priors)), np.array(list(priors.values()), np.float32))
        self._dictionary = vocabulary.read_dictionary(settings.dictionary) if settings.dictionary else {}

    def read(self, articles: Sequence[Article]) -> Terms:
        texts = [f"{article.title}\n{article.text}\n" for article in articles]
        text, ends, rough = counting.fold_texts(*_join(texts))
        if rough.any():
            texts = [smooth(one) if is_rough else one for one, is_rough in zip(texts, rough, strict=True)]
            text, ends, _ = counting.fold_texts(*_join(texts))
        has_han = text.max(initial=0) >= FIRST_HAN and ((text >= FIRST_HAN) & (text <= LAST_HAN)).any()
        splits = split_chinese(self._lexicon, text, ends) if has_han else np.zeros(0, np.int32)
        data, features, bounds, mentions = counting.count_words(self._listed, text, ends, splits)
        counts: csr_array[Any] = csr_array((data, features, bounds), shape=(len(articles), FEATURES))
        counts.has_canonical_format = True
        return Terms(counts, mentions, text)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return vocabulary.build_lexicon(self._dictionary)


def _join(texts: list[str]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    return code_points("".join(texts)), np.cumsum([len(text) for text in texts], dtype=np.int64)
