"""The integer arithmetic that kernels share. Stored sketches and models depend on these hashes."""

from collections.abc import Callable
from typing import cast

import numpy as np

from newsfold.stream.kernels.kernel import kernel

# In a kernel, `int(x)` would keep x's width. This widens it, and type checkers see a plain int.
widen = cast("Callable[[object], int]", np.int64)


@kernel
def scramble(value: int, factor: int = 0x2545F4914F6CDD1D) -> int:
    """Spread `value` over the high bits. The product is unsigned, as numba leaves signed overflow undefined."""
    return widen(np.uint64(value) * np.uint64(factor))


@kernel
def fold_in(digest: int, value: int) -> int:
    """Add `value` to a 64-bit hash."""
    return scramble(widen(np.uint64(digest) + np.uint64(value)), 0x1E3779B97F4A7C15)
