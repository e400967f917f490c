"""The articles that topics are found in, and the lessons that carry examples to the model job."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from newsfold.stream.models.bags import Bags, Counts, pack, unpack

PAGE = 200  # Articles. At most half a megabyte of counts.


class SamplePage(msgspec.Struct, array_like=True, gc=False):
    """Sampled articles, packed."""

    arrived: int
    ids: list[str]
    bags: Bags
    words: dict[int, str]
    languages: list[str | None] = []  # Format 1 has none.


class Lesson(msgspec.Struct, array_like=True, gc=False):
    """What one batch has to teach."""

    labels: list[str]
    labelled: Bags
    pages: list[SamplePage]


class Sample(msgspec.Struct):
    ids: list[str]
    counts: Counts
    words: dict[int, str]  # The spelling of the articles' keywords, by feature.
    languages: list[str | None] = []  # One for each article, or none.

    @classmethod
    def of(cls, pages: Sequence[SamplePage], limit: int | None = None) -> "Sample":
        """The last version of each article, shuffled by `sample_ranks`, up to `limit` of them."""
        ids = [name for page in pages for name in page.ids]
        last = {name: row for row, name in enumerate(ids)}
        rows = np.fromiter(last.values(), np.intp)[sample_ranks(list(last)).argsort(kind="stable")[:limit]]
        words = {feature: word for page in pages for feature, word in page.words.items()}
        languages = [language for page in pages for language in page.languages or [None] * len(page.ids)]
        counts, kept = unpack([page.bags for page in pages])[rows], rows.tolist()
        return cls([ids[row] for row in kept], counts, words, [languages[row] for row in kept])

    def pages(self, arrived: int) -> list[SamplePage]:
        """Each spelling goes with the last page that has the word, since that page is dropped last."""
        pages, unplaced = [], np.fromiter(self.words, np.int32)
        for start in reversed(range(0, len(self.ids), PAGE)):
            part = slice(start, start + PAGE)
            counts = self.counts[part]
            present = np.zeros(counts.shape[1], np.bool_)
            present[counts.indices] = True
            here = present[unplaced]
            words = {feature: self.words[feature] for feature in unplaced[here].tolist()}
            pages.append(SamplePage(arrived, self.ids[part], pack(counts), words, self.languages[part]))
            unplaced = unplaced[~here]
        return pages[::-1]


def sample_ranks(ids: Sequence[str]) -> NDArray[np.float64]:
    """A number in [0, 1] for each article, the same on every worker. The lowest are sampled."""
    return np.array([xxh3_64_intdigest(name.encode()) for name in ids], np.uint64) / 2.0**64
