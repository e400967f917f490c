"""The words of each article, counted once and shared by stories, topics and labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import rjieba
from numpy.typing import NDArray
from scipy.sparse import csr_array
from xxhash import xxh3_64_intdigest

from stream.articles.article import Article
from stream.text.settings import WordSettings

FEATURES = 1 << 20
_RUNS = re.compile(r"([\u4e00-\u9fd5]+)|([^\W\d_\u4e00-\u9fd5]{2,})")


@dataclass(frozen=True)
class Terms:
    counts: "csr_array[np.float32]"  # (articles, FEATURES). A row's features are distinct but not sorted.
    _spellings: list[dict[int, str]]

    def take(self, rows: Sequence[int] | NDArray[np.integer]) -> "Terms":
        return Terms(self.counts[np.asarray(rows, np.intp)], [self._spellings[row] for row in rows])

    def spell(self, row: int, features: Iterable[int]) -> list[str]:
        """The words behind `features`, each of which must occur in the article at `row`."""
        return [self._spellings[row][feature] for feature in features]


class Segmenter:
    def __init__(self, settings: WordSettings) -> None:
        self._settings = settings

    def read(self, articles: Sequence[Article]) -> Terms:
        ends, features, counts, spellings = [0], list[int](), list[int](), []
        for article in articles:
            runs = _RUNS.findall(f"{article.title}\n{article.text}".lower())
            words = Counter(w for han, other in runs for w in (rjieba.cut(han) if han else [other]) if len(w) > 1)
            spellings.append({xxh3_64_intdigest(word.encode()) % FEATURES: word for word in words})
            features += spellings[-1]
            counts += [words[word] for word in spellings[-1].values()]
            ends.append(len(features))
        parts = np.array(counts, np.float32), np.array(features, np.int32), np.array(ends, np.int32)
        return Terms(csr_array(parts, shape=(len(articles), FEATURES)), spellings)
