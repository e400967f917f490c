"""Bucket keys by classic LSH banding: each band hashes together MinHash values of its own.

Namespaces that were made in format 1 have these keys, and so do those with `--rows` above 1.
"""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies import body
from newsfold.stream.copies.shingles import HASHES, Hashes, mix, reach, shingle, tokens_within
from newsfold.stream.copies.similarity import KEY_MASK
from newsfold.stream.copies.sketch import PARTS
from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import fold_in, widen

# In place of the end of a band's span:
WHOLE = -1  # It runs to the end of the text.
HEADLINE = -2  # It runs to the end of the headline, and does not cover the text.

# The part of an article that each band covers, in half-words. More bands repeat the pattern.
_TEXT = (20, WHOLE)
SPANS = (
    *(_TEXT, (10, 26), _TEXT, (20, 100), _TEXT, (10, 16), _TEXT, (10, HEADLINE)),
    *(_TEXT, (10, 40), _TEXT, (20, 240), _TEXT, (20, 64), _TEXT, (20, 160)),
)


@kernel
def band_all(
    tokens: Hashes,
    bounds: NDArray[np.int64],
    spans: NDArray[np.int64],
    rows: int,
    keys: NDArray[np.uint64],
    shingles: Hashes,
) -> None:
    """Fill the first len(spans) columns of `keys`. `bounds` is as for `sketch_all`, and `shingles` is scratch space."""
    for article in range(len(keys)):
        first = PARTS * article
        headline, text = tokens[bounds[first] : bounds[first + 3]], tokens[bounds[first + 3] : bounds[first + 4]]
        for of_headline in (False, True):
            part = headline[: body.HEADLINE_TOKENS] if of_headline else text if len(text) else headline
            shingle(part, shingles)
            for at in range(len(part) - 1, 3, -1):
                shingles[at] += shingles[at - reach(widen(part[at]))] * 31
            for band in range(len(spans)):
                start, end = spans[band, 0], spans[band, 1]
                if (end == HEADLINE) == of_headline:
                    last = len(part) if end < 0 else tokens_within(part, end)
                    # A text that ends before the span gives its last shingle.
                    span = shingles[max(0, min(tokens_within(part, start - 1), last - 1)) : last]
                    keys[article, band] = _key(span, band, rows)


@kernel
def _key(shingles: Hashes, band: int, rows: int) -> int:
    if len(shingles) == 0:
        return 0
    key = band
    for row in range(band * rows, (band + 1) * rows):
        factor, least = np.uint32(mix(row + 1) | 1), np.uint32(HASHES - 1)
        for at in range(len(shingles)):
            least = min(least, np.uint32(shingles[at] * factor))  # 32 bits throughout, so it vectorizes.
        key = fold_in(fold_in(0, key), widen(least))
    return (key >> 16 & KEY_MASK) or 1
