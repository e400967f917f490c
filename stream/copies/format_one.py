"""Reads the sketches that were stored in format 1."""

import numpy as np

from newsfold.stream.copies import body
from newsfold.stream.copies.sketch import narrowed

# Its header ends with where the lead, the figures and the sample begin. The cells before those are today's.
_STARTS = slice(6, 9)
_KIND_HIGH_BYTE = 2 * body.KIND + 1


def current(packed: bytes) -> bytes:
    """A body in today's layout. Format 1 kept no source, URL, digests or quotes, and did not part headlines."""
    if packed[_KIND_HIGH_BYTE]:
        return packed
    cells = np.frombuffer(packed, np.uint16)
    _, headline, lead, figures, sample = np.split(cells, [_STARTS.stop, *cells[_STARTS]])
    header = np.zeros(body.HEADER_CELLS, np.uint16)
    header[: _STARTS.start] = cells[: _STARTS.start]
    repeats_headline = len(headline) and np.array_equal(lead[: body.HEADLINE_TOKENS], headline)
    header[body.KIND] = body.HEADLINE_ONLY if repeats_headline else body.WITH_TEXT
    header[body.CEILING] = narrowed(int(header[body.CEILING])) | body.QUOTED
    parts = [header, headline, lead[: body.LEAD_TOKENS], figures[: 2 * body.FIGURES], narrowed(sample.astype(int))]
    ends = np.cumsum([len(part) for part in parts])
    header[body.CORE_AT :] = ends[[0, 1, 1, 2, 3]]
    return np.concatenate(parts).astype(np.uint16).tobytes()
