"""What the catalog is made of: arrays that grow, and numbers that stand for names."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

GROWTH = 1.25  # The room that is made when an array is full.


class Columns:
    """Arrays of one length, as attributes."""

    def __init__(self, **kinds: DTypeLike) -> None:
        self._whole = {name: np.zeros(0, kind) for name, kind in kinds.items()}
        self.resize(0)

    def resize(self, length: int) -> None:
        """New rows are zeros."""
        self.length = length
        for name, whole in self._whole.items():
            if len(whole) < length:
                self._whole[name] = np.zeros(int(length * GROWTH), whole.dtype)
                self._whole[name][: len(whole)] = whole
            setattr(self, name, self._whole[name][:length])

    def append(self, **values: NDArray[Any]) -> None:
        start = self.length
        self.resize(start + len(next(iter(values.values()))))
        for name, value in values.items():
            self._whole[name][start : self.length] = value


class Codes:
    """Numbers names from 1, as they are first seen. 0 stands for none."""

    def __init__(self) -> None:
        self.names = [""]
        self._codes: dict[str | None, int] = {None: 0, "": 0}

    def encode(self, names: list[Any]) -> list[int]:
        new = [name for name in dict.fromkeys(names) if name not in self._codes]
        self._codes.update(zip(new, range(len(self.names), len(self.names) + len(new)), strict=True))
        self.names += new
        return list(map(self._codes.__getitem__, names))

    def find(self, name: str) -> int:
        """-1, which no row has, for a name never seen."""
        return self._codes.get(name) or -1


def hashes(names: Iterable[str]) -> NDArray[np.int64]:
    """For names that are only compared, never read back. They hold within this process alone."""
    return np.fromiter(map(hash, names), np.int64)
