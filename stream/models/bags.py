"""Articles' word counts, trimmed and packed for keeping."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.stream.text.words import FEATURES

MAX_WORDS = 500  # Distinct words that the models read of one article.
MAX_COUNT = 255
WORD_BYTES = 5

Counts = csr_array  # (articles, FEATURES) of float32.


class Bags(msgspec.Struct, array_like=True, gc=False):
    sizes: bytes  # uint16 for each article.
    features: bytes  # int32 for each word.
    counts: bytes  # uint8 for each word.


def trimmed(counts: Counts) -> Counts:
    """Each article's `MAX_WORDS` most frequent words, with counts that survive packing."""
    sizes = np.diff(counts.indptr)
    keep = np.ones(counts.nnz, np.bool_)
    for row in np.flatnonzero(sizes > MAX_WORDS):
        start, end = counts.indptr[row : row + 2]
        keep[start + np.argsort(-counts.data[start:end], kind="stable")[MAX_WORDS:]] = False
    return _matrix(sizes.clip(max=MAX_WORDS), counts.indices[keep], np.ceil(counts.data[keep]).clip(max=MAX_COUNT))


def pack(counts: Counts) -> Bags:
    """`counts` are trimmed.

    >>> counts = csr_array(([2.0, 900.0], [7, 3], [0, 0, 2]), shape=(2, FEATURES))
    >>> back = unpack([pack(trimmed(counts))] * 2)
    >>> back.indptr.tolist(), back.indices.tolist(), back.data.tolist()
    ([0, 0, 2, 2, 4], [7, 3, 7, 3], [2.0, 255.0, 2.0, 255.0])
    """
    sizes = np.diff(counts.indptr).astype("<u2")
    return Bags(sizes.tobytes(), counts.indices.astype("<i4").tobytes(), counts.data.astype("u1").tobytes())


def unpack(parts: Sequence[Bags]) -> Counts:
    return _matrix(
        np.frombuffer(b"".join(part.sizes for part in parts), "<u2"),
        np.frombuffer(bytearray().join(part.features for part in parts), "<i4"),
        np.frombuffer(b"".join(part.counts for part in parts), "u1"),
    )


def _matrix(sizes: NDArray[np.integer], features: NDArray[np.integer], counts: NDArray[np.number]) -> Counts:
    ends = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes, out=ends[1:])
    parts = counts.astype(np.float32, copy=False), features.astype(np.int32, copy=False), ends
    return csr_array(parts, shape=(len(sizes), FEATURES))
