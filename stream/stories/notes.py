"""What the log keeps of a batch beside its steps, for the periodic pass."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from newsfold.stream.stories.steps import STEP


class Notes(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    # The articles that joined a story narrowly: their ids, and each as a step of its own under that story.
    ids: list[str] = []
    articles: bytes = b""
    # With an encoder, a `meanings.meaning` for each article that is no copy.
    meanings: bytes = b""
    dimensions: int = 0


def narrow_joiners(noted: Sequence[tuple[int, Notes]], end: int) -> tuple[list[str], NDArray[np.void]]:
    """From notes with the number of the step that each ends at. `behind` is counted from step `end`."""
    articles = np.frombuffer(bytearray().join(notes.articles for _, notes in noted), STEP)
    articles["behind"] += np.repeat([end - number for number, _ in noted], [len(notes.ids) for _, notes in noted])
    return [id for _, notes in noted for id in notes.ids], articles
