"""Models as bytes: MessagePack holding plain arrays. Loading one runs no code, unlike a pickle."""

from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

Model = TypeVar("Model")


class Thin(msgspec.Struct):
    """A float32 array that is mostly zeros."""

    shape: tuple[int, ...]
    places: np.ndarray  # Of the values: a bit for each cell or, where that would take more room, their int32 indices.
    values: np.ndarray

    @classmethod
    def of(cls, array: NDArray[np.float32]) -> "Thin":
        cells = array.reshape(-1)
        filled = cells != 0
        places = np.flatnonzero(filled).astype(np.int32)
        return cls(array.shape, places if 32 * len(places) < len(cells) else np.packbits(filled), cells[places])

    def full(self) -> NDArray[np.float32]:
        array, places = np.zeros(self.shape, np.float32), self.places
        if places.dtype == np.uint8:
            places = np.flatnonzero(np.unpackbits(places).view(np.bool_))
        array.reshape(-1)[places] = self.values
        return array


def dump(model: object) -> bytes:
    return msgspec.msgpack.encode(model, enc_hook=_from_array)


def load(data: bytes, kind: type[Model]) -> Model:
    """
    >>> load(dump(Thin.of(np.eye(2, dtype=np.float32))), Thin).full().tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_to_array)


def _from_array(array: NDArray[Any]) -> object:
    return array.dtype.str, array.shape, np.ascontiguousarray(array).reshape(-1).view(np.uint8).data


def _to_array(_: type, parts: tuple[str, list[int], bytes]) -> NDArray[Any]:
    dtype, shape, data = parts
    return np.frombuffer(data, dtype).reshape(shape).copy()
