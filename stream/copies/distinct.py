"""`np.unique` for a batch's numbers. That one is several times slower on them, and imports masked arrays."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Integer = TypeVar("Integer", bound=np.integer)


def distinct(values: NDArray[Integer]) -> NDArray[Integer]:
    """
    >>> distinct(np.array([7, 2, 7, 7, 3])).tolist(), distinct(np.array([], int)).tolist()
    ([2, 3, 7], [])
    """
    ordered = np.sort(values)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
