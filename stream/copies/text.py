"""Comparing articles by their running text: the default similarity."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.articles.article import Article
from newsfold.stream.copies import body
from newsfold.stream.copies.compare import compare
from newsfold.stream.copies.format_one import current
from newsfold.stream.copies.pages import PATH_BITS, page_of, site_of
from newsfold.stream.copies.settings import DEFAULT_BANDS, CopySettings
from newsfold.stream.copies.similarity import NO_TIME, Sketches, Verdicts
from newsfold.stream.copies.sketch import PARTS, sketch_all
from newsfold.stream.copies.verdict import Judge
from newsfold.stream.text.tokens import tokenize

LEAST_DEPTH = 3
MINUTE_MS = 60_000
CHARACTERS_AT_ONCE = 700_000  # Arrays of this size stay in the processor's cache, and need no fresh pages.
STEPS_WORTH_THREADS = 5  # Only texts this long spend most of their time in kernels, which can run side by side.
NOTICE_CHARACTERS = 600  # Under a generic title, a text up to this long is the page's notice and no article.


class TextSimilarity:
    """Sketches articles and judges pairs of sketches. It holds no state, so threads may share it."""

    repeatable = True
    hides = True

    def __init__(self, settings: CopySettings, made_in: int = 2) -> None:
        self._settings = settings
        self._bands = settings.bands or DEFAULT_BANDS
        self._has_format_one = made_in == 1
        self._banded = self._has_format_one or settings.rows > 1
        self._judge = Judge(settings)

    @property
    def depth(self) -> int:
        return max(LEAST_DEPTH, self._settings.density + 1)

    def sketch(self, articles: Sequence[Article], received: Sequence[int], *, learn: bool = True) -> Sketches:
        times = np.broadcast_to(np.array(received, np.float64), len(articles))
        step = 1 + len(articles) * CHARACTERS_AT_ONCE // (1 + sum([len(article.text) for article in articles]))
        starts = range(0, len(articles) or 1, step)
        with ThreadPoolExecutor(2) as pool:  # It starts no thread until it is used.
            each = pool.map if len(starts) >= STEPS_WORTH_THREADS else map
            parts = list(each(lambda at: self._sketch(articles[at : at + step], times[at : at + step]), starts))
        return Sketches(np.concatenate([part.bands for part in parts]), [one for part in parts for one in part.bodies])

    def judge(self, bodies: Sequence[bytes], pairs: NDArray[np.int64], *, explaining: bool = True) -> Verdicts:
        compared = compare(list(map(current, bodies)) if self._has_format_one else bodies, pairs, explaining)
        return self._judge.decide(compared, pairs, explaining)

    def _sketch(self, articles: Sequence[Article], received: NDArray[np.float64]) -> Sketches:
        from newsfold.stream.copies.titles import title_parts  # Slow to load, and a process may only judge.

        parts, no_articles = list[str](), []
        for row, article in enumerate(articles):
            if (headline := title_parts(article.title)) is None and len(article.text) <= NOTICE_CHARACTERS:
                no_articles.append(row)
            parts += headline or ("", "", "")
            parts.append(article.text)
        tokenized = tokenize(parts)
        keys = np.zeros((len(articles), self._bands + 2), np.uint64)  # The last two are the wording's and the page's.
        cells, starts = np.empty(len(articles) * body.MOST_CELLS, np.uint16), np.zeros(len(articles) + 1, np.int64)
        hashes = np.empty((2, np.diff(tokenized.bounds[::PARTS]).max(initial=0)), np.uint32)
        scratch = hashes, np.zeros(body.CELL_VALUES, np.bool_), np.empty(self._bands, np.int64)
        sketch_all(tokenized, 0 if self._banded else self._bands, keys, cells, starts[1:], *scratch)
        if self._banded:
            from newsfold.stream.copies.banding import SPANS, band_all

            spans = np.resize(SPANS, (self._bands, 2))
            band_all(tokenized.tokens, tokenized.bounds, spans, self._settings.rows, keys, hashes[0])
        pages = np.array([page_of(a.url) if a.url else 0 for a in articles], np.uint64)
        keys[:, -1] = slugs = pages >> np.uint64(PATH_BITS)
        keys[no_articles] = 0

        headers = starts[:-1]
        published = np.array([article.published_at for article in articles], np.float64)
        _put_wide(cells, headers + body.PUBLISHED, _minutes(published))
        _put_wide(cells, headers + body.RECEIVED, _minutes(received) * (received > NO_TIME))
        cells[headers + body.PAGE], cells[headers + body.PAGE + 1] = slugs.astype(np.uint16), pages.astype(np.uint16)
        cells[headers + body.SITE] = [site_of(article.source) for article in articles]
        packed = cells[: starts[-1]].tobytes()
        return Sketches(keys, [packed[start:end] for start, end in pairwise((starts * cells.itemsize).tolist())])


def _minutes(epoch_ms: NDArray[np.float64]) -> NDArray[np.int64]:
    minutes = np.clip(epoch_ms // MINUTE_MS - body.EARLIEST_MINUTE, 1, body.CELL_VALUES**2 - 1)
    return np.where(np.isnan(minutes), 0, minutes).astype(np.int64)


def _put_wide(cells: body.Cells, at: NDArray[np.int64], values: NDArray[np.int64]) -> None:
    cells[at + 1], cells[at] = np.divmod(values, body.CELL_VALUES)
