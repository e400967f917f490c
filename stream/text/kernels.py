"""What the kernels for words and stories share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(*, allocates: bool) -> Callable[[Function], Function]:
    """`njit`, for a kernel that is worth telling whether it allocates, or that is called by one that does not.

    One that does not is spared counting references to the arrays that it hands to helpers, which doubles the time
    to segment Chinese. numba passes the choice on to the kernels it calls, unless they make their own.
    """
    return cast("Callable[[Function], Function]", cast("Any", njit)(cache=True, nogil=True, _nrt=allocates))


@njit(cache=True, nogil=True, inline="always")
def scramble(value: int) -> int:
    """Spread `value` over the high bits. The product is unsigned, as numba leaves signed overflow undefined."""
    return np.int64(np.uint64(value) * np.uint64(0x2545F4914F6CDD1D))  # type: ignore[return-value]
