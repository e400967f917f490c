"""From tokens to what is kept of an article: its LSH bucket keys and its body (see `body.py`)."""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from newsfold.stream.compiling import kernel
from newsfold.stream.copies import body
from newsfold.stream.copies.body import Cells
from newsfold.stream.text.tokens import CAPITALIZED, CLASS_MASK, HASH_SHIFT, NUMBER, SIGN, absorb, widen

Hashes = NDArray[np.uint32]

# In place of the end of a band's span:
WHOLE = -1  # It runs to the end of the text.
HEADLINE = -2  # It runs to the end of the headline, and does not cover the text.

_HASHES = 1 << 32
_LOWEST_RANK = (1023 + 16) << 12  # The exponent and first 12 fraction bits of the double 65,536.
_KEY_MASK = (1 << 48) - 1
# A 64-bit window moves on by this much for each token, so it holds three words or five signs.
_WORD_SHIFT, _SIGN_SHIFT = 22, 13


@kernel()
def sketch_all(
    tokens: Hashes,
    bounds: NDArray[np.int64],
    spans: NDArray[np.int64],
    rows: int,
    bands: NDArray[np.uint64],
    cells: Cells,
    ends: NDArray[np.int64],
    shingles: Hashes,
    seen: NDArray[np.bool_],
) -> None:
    """Fill `bands` (articles, bands), and write the bodies, but for their dates, to `cells`, up to `ends`.

    Texts 2i and 2i + 1 of `bounds` are article i's headline and text. `spans` (bands, 2) says which part
    each band covers. `shingles` and `seen` (all false) are scratch space.
    """
    start = 0
    for article in range(len(ends)):
        headline = tokens[bounds[2 * article] : bounds[2 * article + 1]]
        text = tokens[bounds[2 * article + 1] : bounds[2 * article + 2]]
        if len(text) == 0:
            text = headline
        headline = headline[: body.HEADLINE_TOKENS]
        out = cells[start : start + body.MOST_CELLS]

        out[body.HALF_WORDS] = min(_shingle(text, shingles), body.CELL_VALUES - 1)
        out[body.LEAD_AT] = at = _put_tokens(headline, out, widen(body.HEADER_CELLS))
        out[body.FIGURES_AT] = at = _put_tokens(text[: _tokens_within(text, widen(body.LEAD_HALF_WORDS))], out, at)
        out[body.SAMPLE_AT] = at = _put_figures(text, out, at)
        ends[article] = start = start + _put_sample(shingles[: len(text)], seen, out, at)

        _lengthen(text, shingles)
        for band in range(len(spans)):
            if spans[band, 1] != HEADLINE:
                bands[article, band] = _key(_span(text, shingles, spans[band, 0], spans[band, 1]), band, rows)
        _shingle(headline, shingles)
        _lengthen(headline, shingles)
        for band in range(len(spans)):
            if spans[band, 1] == HEADLINE:
                bands[article, band] = _key(_span(headline, shingles, spans[band, 0], widen(WHOLE)), band, rows)


@register_jitable
def _mix(value: int) -> int:
    """A 32-bit hash of 64 bits."""
    value = absorb(0, value)
    return absorb(0, value ^ value >> 32) >> 32 & (_HASHES - 1)


@register_jitable
def _push(window: int, bits: int, value: int) -> int:
    """Move a 64-bit window on and add `value`. Unsigned, since the oldest bits overflow."""
    return widen((np.uint64(window) << np.uint64(bits)) + np.uint64(value))


@register_jitable
def _shingle(text: Hashes, shingles: Hashes) -> int:
    """Hash the shingle that ends at each token. Returns the text's length in half-words."""
    window = half_words = 0
    for at in range(len(text)):
        token = widen(text[at])
        is_sign = token & CLASS_MASK == SIGN
        window = _push(window, _SIGN_SHIFT if is_sign else _WORD_SHIFT, token >> HASH_SHIFT)
        shingles[at] = _mix(window)
        half_words += 1 if is_sign else 2
    return half_words


@register_jitable
def _lengthen(text: Hashes, shingles: Hashes) -> None:
    """Join each shingle to an earlier one. Few unrelated articles share five words in a row."""
    for at in range(len(text) - 1, 3, -1):
        shingles[at] += shingles[at - (4 if text[at] & CLASS_MASK == SIGN else 2)] * 31


@register_jitable
def _span(text: Hashes, shingles: Hashes, start: int, end: int) -> Hashes:
    """The shingles that end from `start` to `end` half-words into the text. A shorter text gives its last."""
    last = len(text) if end == WHOLE else _tokens_within(text, end)
    return shingles[max(0, min(_tokens_within(text, start - 1), last - 1)) : last]


@register_jitable
def _tokens_within(text: Hashes, half_words: int) -> int:
    for at in range(len(text)):
        half_words -= 1 if text[at] & CLASS_MASK == SIGN else 2
        if half_words < 0:
            return at
    return len(text)


@register_jitable
def _key(shingles: Hashes, band: int, rows: int) -> int:
    """Hash together a band's MinHash values."""
    if len(shingles) == 0:
        return 0
    key = band
    for row in range(band * rows, (band + 1) * rows):
        factor, least = np.uint32(_mix(row + 1) | 1), np.uint32(_HASHES - 1)
        for at in range(len(shingles)):
            least = min(least, np.uint32(shingles[at] * factor))  # 32 bits throughout, so it vectorizes.
        key = absorb(absorb(0, key), widen(least))
    return (key >> 16 & _KEY_MASK) or 1


@register_jitable
def _put_tokens(tokens: Hashes, out: Cells, at: int) -> int:
    for index in range(len(tokens)):
        out[at + index] = tokens[index]
    return at + len(tokens)


@register_jitable
def _put_figures(text: Hashes, out: Cells, at: int) -> int:
    end = at + 2 * body.FIGURES
    before = last = 0
    for index in range(len(text)):
        token = widen(text[index]) & ~CAPITALIZED
        if token & CLASS_MASK == NUMBER:
            out[at], out[at + 1] = _mix(_push(before, 32, last)), token >> HASH_SHIFT
            at += 2
            if at == end:
                break
            token = NUMBER  # A figure's place must not depend on the figure before it.
        before, last = last, token
    return at


@register_jitable
def _rank(shingle: int) -> int:
    """A hash as a 16-bit float: in the same order, and as fine among a long text's low hashes as among any."""
    bits = widen(np.float64(shingle + body.CELL_VALUES).view(np.int64))
    return min((bits >> 40) - _LOWEST_RANK, body.CELL_VALUES - 1)


@register_jitable
def _put_sample(shingles: Hashes, seen: NDArray[np.bool_], out: Cells, start: int) -> int:
    """Keep the distinct shingles under a ceiling that about SAMPLE_AIM of them pass."""
    ceiling = _HASHES * body.SAMPLE_AIM // max(len(shingles), 1)
    while True:
        at = start
        for shingle in shingles:
            if shingle <= ceiling and at < start + body.SAMPLE_LIMIT:
                out[at] = rank = _rank(widen(shingle))
                at += not seen[rank]
                seen[rank] = True
        for index in range(start, at):
            seen[out[index]] = False
        if ceiling >= _HASHES or at - start >= body.SAMPLE_AIM // 2:
            out[body.CEILING] = _rank(ceiling)
            return at
        ceiling *= 2  # The text repeats itself.
