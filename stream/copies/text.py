"""Comparing articles by their running text: the default similarity."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.articles.article import Article
from newsfold.stream.copies import body, compare, leads, verdict
from newsfold.stream.copies.settings import DEFAULT_BANDS, CopySettings
from newsfold.stream.copies.similarity import Sketches, Verdicts
from newsfold.stream.copies.sketch import HEADLINE, WHOLE, sketch_all
from newsfold.stream.text.tokens import tokenize

# The part of an article that each band covers, in half-words. A flash or a cut copy shares little of a whole
# report but most of its first lines. A different number of bands takes this pattern as far as it goes, or repeats it.
TEXT = (20, WHOLE)
SPANS = (
    *(TEXT, (10, 26), TEXT, (20, 100), TEXT, (10, 16), TEXT, (10, HEADLINE)),
    *(TEXT, (10, 40), TEXT, (20, 240), TEXT, (20, 64), TEXT, (20, 160)),
)
LEAST_DEPTH = 3
MINUTE_MS = 60_000
CHARACTERS_AT_ONCE = 700_000  # Arrays of this size stay in the processor's cache, and need no fresh pages.


class TextSimilarity:
    """Sketches articles and judges pairs of sketches. It holds no state, so threads may share it."""

    repeatable = True

    def __init__(self, settings: CopySettings, made_in: int = 2) -> None:
        self._settings = settings
        self._spans = np.resize(SPANS, (settings.bands or DEFAULT_BANDS, 2))

    @property
    def depth(self) -> int:
        return max(LEAST_DEPTH, self._settings.density + 1)

    def sketch(self, articles: Sequence[Article], received: Sequence[int], *, learn: bool = True) -> Sketches:
        times = np.broadcast_to(np.array(received, np.float64), len(articles))
        step = 1 + len(articles) * CHARACTERS_AT_ONCE // (1 + sum(len(article.text) for article in articles))
        starts = range(0, len(articles) or 1, step)
        parts = [self._sketch(articles[at : at + step], times[at : at + step]) for at in starts]
        return Sketches(np.concatenate([part.bands for part in parts]), [one for part in parts for one in part.bodies])

    def judge(self, bodies: Sequence[bytes], pairs: NDArray[np.int64]) -> Verdicts:
        return verdict.decide(measure(bodies, pairs), self._settings.strictness)

    def _sketch(self, articles: Sequence[Article], received: NDArray[np.float64]) -> Sketches:
        tokens, bounds = tokenize([part for article in articles for part in (article.title, article.text)])
        bands = np.empty((len(articles), len(self._spans)), np.uint64)
        cells = np.empty(len(articles) * body.MOST_CELLS, np.uint16)
        starts = np.zeros(len(articles) + 1, np.int64)
        shingles, seen = np.empty(len(tokens), np.uint32), np.zeros(body.CELL_VALUES, np.bool_)
        sketch_all(tokens, bounds, self._spans, self._settings.rows, bands, cells, starts[1:], shingles, seen)
        published = np.array([article.published_at for article in articles], np.float64)
        _put_time(cells, starts[:-1] + body.PUBLISHED, published)
        _put_time(cells, starts[:-1] + body.ARRIVED, received)
        packed = cells[: starts[-1]].tobytes()
        return Sketches(bands, [packed[start:end] for start, end in pairwise((starts * cells.itemsize).tolist())])


def measure(bodies: Sequence[bytes], pairs: NDArray[np.int64]) -> NDArray[np.void]:
    """(pairs, 2) records of `body.SIDE`."""
    cells = np.frombuffer(b"".join(bodies), np.uint16)
    bounds = np.cumsum([0, *map(len, bodies)]) // cells.itemsize
    sides = np.zeros((len(pairs), 2), body.SIDE)
    marks, scratch = np.zeros((3, body.CELL_VALUES), np.uint8), np.zeros(leads.SCRATCH_SHAPE, np.int32)
    compare.compare_all(cells, bounds, np.array(pairs, np.int64, order="C"), sides, marks, scratch)
    return sides


def _put_time(cells: NDArray[np.uint16], at: NDArray[np.int64], epoch_ms: NDArray[np.float64]) -> None:
    minutes = np.clip(epoch_ms // MINUTE_MS - body.EARLIEST_MINUTE, 1, body.CELL_VALUES**2 - 1)
    cells[at + 1], cells[at] = np.divmod(np.nan_to_num(minutes), body.CELL_VALUES)
