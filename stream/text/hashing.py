"""The one step of hashing that word tables and story keys are built from."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True, inline="always")
def scramble(value: int) -> int:
    """Spread `value` over the high bits. The product is unsigned, as numba leaves signed overflow undefined."""
    return np.int64(np.uint64(value) * np.uint64(0x2545F4914F6CDD1D))  # type: ignore[return-value]
