"""Hashes of runs of tokens. A shingle is three words or five signs, and a long one five words or nine signs."""

import numpy as np
from numpy.typing import NDArray

from newsfold.stream.kernels.kernel import kernel
from newsfold.stream.kernels.numbers import fold_in, widen
from newsfold.stream.text.tokens import CLASS_MASK, HASH_SHIFT, SIGN

Hashes = NDArray[np.uint32]

HASHES = 1 << 32
SHINGLE_HALF_WORDS = 5
# A 64-bit window moves on by this much for each token.
_WORD_SHIFT, _SIGN_SHIFT = 22, 13


@kernel
def width(token: int) -> int:
    """In half-words."""
    return 1 if token & CLASS_MASK == SIGN else 2


@kernel
def mix(value: int) -> int:
    """A 32-bit hash of 64 bits."""
    value = fold_in(0, value)
    return fold_in(0, value ^ value >> 32) >> 32 & (HASHES - 1)


@kernel
def push(window: int, bits: int, value: int) -> int:
    """Move a 64-bit window on and add `value`. Unsigned, since the oldest bits overflow."""
    return widen((np.uint64(window) << np.uint64(bits)) + np.uint64(value))


@kernel
def shingle(tokens: Hashes, shingles: Hashes) -> int:
    """Hash the shingle that ends at each token. Returns the text's length in half-words."""
    window = half_words = 0
    for at in range(len(tokens)):
        token = widen(tokens[at])
        window = push(window, _SIGN_SHIFT if token & CLASS_MASK == SIGN else _WORD_SHIFT, token >> HASH_SHIFT)
        shingles[at] = mix(window)
        half_words += width(token)
    return half_words


@kernel
def reach(token: int) -> int:
    """How far back the shingle ends that makes a long one with this token's."""
    return 4 if token & CLASS_MASK == SIGN else 2


@kernel
def tokens_within(tokens: Hashes, half_words: int) -> int:
    for at in range(len(tokens)):
        half_words -= width(widen(tokens[at]))
        if half_words < 0:
            return at
    return len(tokens)
