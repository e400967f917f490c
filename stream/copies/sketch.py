"""From tokens to what is kept of an article: its body (see `body.py`) and its bucket keys (see `keys.py`)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.copies import body
from newsfold.stream.copies.body import Cells
from newsfold.stream.copies.keys import MOST_HEADLINE_KEYS, Keys, Places, put_headline_keys, put_text_keys
from newsfold.stream.copies.shingles import HASHES, Hashes, mix, push, shingle
from newsfold.stream.copies.similarity import KEY_MASK
from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import fold_in, widen
from newsfold.stream.text.tokens import CAPITALIZED, CLASS_MASK, HASH_SHIFT, NUMBER, Tokens

PARTS = 4  # An article is tokenized as its headline's prefix, core and suffix, and its text.
ECHO_HALF_WORDS = 38  # A longer text is a flash, even if its headline says the same.
SENTENCE_HALF_WORDS, FLASH_BANDS = 30, 3  # So long a headline may be a report's first sentence, and needs its keys.
# A shorter text may be a template's, whose other keys are all crowded. Its whole wording is one more.
TEMPLATE_HALF_WORDS = 300

_LOW_RANKS_IN_A_CELL = 9
_LOWEST_RANK = (1023 + 16) << 12  # The exponent and first 12 fraction bits of the double 65,536.


@kernel
def sketch_all(
    tokenized: Tokens,
    bands: int,
    keys: Keys,
    cells: Cells,
    ends: NDArray[np.int64],
    hashes: Hashes,
    seen: NDArray[np.bool_],
    places: Places,
) -> None:
    """Write the bodies, but for dates and origins, to `cells` up to `ends`, and the keys to the rows of `keys`.

    `tokenized` has PARTS texts for each article. `keys` (articles, bands + 2) is all zero, and its last
    column is left for the page. The last three arguments are scratch space, and `seen` is all false.
    """
    (tokens, bounds, checks, quoted, spellings), shingles, orders, start = tokenized, hashes[0], hashes[1], 0
    for article in range(len(ends)):
        first = PARTS * article
        title_at, core_at, suffix_at = bounds[first], bounds[first + 1], bounds[first + 2]
        headline, core = tokens[title_at : bounds[first + 3]], tokens[core_at:suffix_at]
        text, out = tokens[bounds[first + 3] : bounds[first + 4]], cells[start : start + body.MOST_CELLS]
        # Many feeds repeat the headline where the text should be.
        half_words = shingle(text, shingles)
        headline_only = (
            len(core) > 0 and half_words < ECHO_HALF_WORDS and (_begins(headline, text) or _begins(core, text))
        )
        if headline_only:
            text, half_words = core, shingle(core, shingles)

        out[body.KIND] = body.HEADLINE_ONLY if headline_only else body.WITH_TEXT
        out[body.HALF_WORDS] = min(half_words, body.CELL_VALUES - 1)
        out[body.CORE_AT] = body.HEADER_CELLS + min(core_at - title_at, body.HEADLINE_TOKENS)
        out[body.SUFFIX_AT] = body.HEADER_CELLS + min(suffix_at - title_at, body.HEADLINE_TOKENS)
        out[body.LEAD_AT] = at = _put_tokens(headline[: body.HEADLINE_TOKENS], out, body.HEADER_CELLS)
        out[body.FIGURES_AT] = at = _put_tokens(text[: body.LEAD_TOKENS], out, at)
        out[body.SAMPLE_AT] = at = _put_figures(text, out, at)
        in_quotes = quoted[core_at if headline_only else bounds[first + 3] :]
        ends[article] = start = start + _put_sample(shingles[: len(text)], in_quotes, seen, out, at)
        core_check, text_check = checks[first + 1], checks[first + 1 if headline_only else first + 3]
        out[body.CORE_CHECK] = _check(core_check, suffix_at - title_at <= body.HEADLINE_TOKENS)
        out[body.LEAD_CHECK] = _check(text_check, len(text) <= body.LEAD_TOKENS)
        out[body.SPELLING] = _check(_sum(spellings[first : first + PARTS]), True)

        digest, for_headline = _sum(shingles[: len(text)]) + core_check + text_check, min(bands, MOST_HEADLINE_KEYS)
        if bands and not headline_only:
            for_headline = put_text_keys(text, shingles, orders, half_words, bands, keys[article], places)
        elif bands > for_headline + FLASH_BANDS and half_words >= SENTENCE_HALF_WORDS:
            put_text_keys(text, shingles, orders, half_words, FLASH_BANDS, keys[article], places)
        shingle(core, shingles)
        put_headline_keys(core, shingles, for_headline, keys[article], places)
        shingle(headline, shingles)
        digest = fold_in(0, push(digest, 32, _sum(shingles[: len(headline)]))) >> 16 & KEY_MASK
        out[body.DIGEST], out[body.DIGEST + 1] = digest >> 16, digest >> 32
        if 0 < half_words < TEMPLATE_HALF_WORDS:
            keys[article, -2] = digest


@kernel
def _begins(tokens: Hashes, start: Hashes) -> bool:
    at = 0
    while at < min(len(tokens), len(start)) and (tokens[at] ^ start[at]) >> HASH_SHIFT == 0:
        at += 1
    return at == len(start)


@kernel
def _sum(shingles: Hashes) -> int:
    total = 0
    for at in range(len(shingles)):
        total += widen(shingles[at])
    return total & (HASHES - 1)


@kernel
def _check(check: int, is_whole: bool) -> int:
    """A cell for a part that the sketch holds whole, and otherwise zero."""
    return (mix(check) % (body.CELL_VALUES - 1) + 1) * is_whole


@kernel
def _put_tokens(tokens: Hashes, out: Cells, at: int) -> int:
    for index in range(len(tokens)):
        out[at + index] = tokens[index]
    return at + len(tokens)


@kernel
def _put_figures(text: Hashes, out: Cells, at: int) -> int:
    end = at + 2 * body.FIGURES
    for index in range(len(text)):
        if text[index] & CLASS_MASK == NUMBER:
            place = push(_neighbour(text, index - 2), 32, _neighbour(text, index - 1))
            out[at], out[at + 1] = mix(place), text[index] >> HASH_SHIFT
            at += 2
            if at == end:
                break
    return at


@kernel
def _neighbour(text: Hashes, index: int) -> int:
    """A figure's place must not depend on the figure before it."""
    token = widen(text[index]) & ~CAPITALIZED if index >= 0 else 0
    return NUMBER if token & CLASS_MASK == NUMBER else token


@kernel
def _cell(shingle: int) -> int:
    """A hash as a 16-bit float: in the same order, and as fine among a long text's low hashes as among any."""
    bits = widen(np.float64(shingle + body.CELL_VALUES).view(np.int64))
    return widen(_narrowed(min((bits >> 40) - _LOWEST_RANK, body.CELL_VALUES - 1)))


def narrowed(rank: Any) -> Any:
    """Frees a rank's lowest bit for QUOTED. The low ranks share cells, as they matter only in the longest texts."""
    return np.maximum(rank - body.CELL_VALUES // 2, rank // _LOW_RANKS_IN_A_CELL) << 1


_narrowed = kernel(narrowed)


@kernel
def _put_sample(shingles: Hashes, quoted: NDArray[np.bool_], seen: NDArray[np.bool_], out: Cells, start: int) -> int:
    """Keep the distinct shingles under a ceiling that about SAMPLE_AIM of them pass."""
    ceiling = HASHES * body.SAMPLE_AIM // max(len(shingles), 1)
    while True:
        at = start
        for index in range(len(shingles)):
            if shingles[index] <= ceiling and at < start + body.SAMPLE_LIMIT:
                cell = _cell(widen(shingles[index]))
                out[at] = cell | quoted[index]
                at += not seen[cell]
                seen[cell] = True
        for index in range(start, at):
            seen[out[index] & ~body.QUOTED] = False
        if ceiling >= HASHES or at - start >= body.SAMPLE_AIM // 2:
            out[body.CEILING] = _cell(ceiling) | body.QUOTED
            return at
        ceiling *= 2  # The text repeats itself.
