"""What the kernels for words and stories share."""

import numpy as np

from newsfold.stream.compiling import kernel


@kernel(inline=True)
def scramble(value: int) -> int:
    """Spread `value` over the high bits. The product is unsigned, as numba leaves signed overflow undefined."""
    return np.int64(np.uint64(value) * np.uint64(0x2545F4914F6CDD1D))  # type: ignore[return-value]
