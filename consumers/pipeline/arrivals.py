"""The batches of one file or call, and their sketches. Nothing here loads Redis's client."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from newsfold.state.graph.contents import ref_of
from newsfold.stream.articles.article import Article, Deletion
from newsfold.stream.copies.settings import CopySettings

if TYPE_CHECKING:
    from newsfold.stream.copies.similarity import Similarity


class Sketching(NamedTuple):
    """How a namespace has its articles sketched."""

    copies: CopySettings
    made_in: int
    needs_texts: bool  # Whether anything but their sketches is made of them.
    threads: int


class Sketched(msgspec.Struct):
    refs: list[bytes]
    bands: list[bytes]
    bodies: list[bytes]

    @classmethod
    def of(cls, articles: Sequence[Article], received: Sequence[int], similarity: "Similarity") -> "Sketched":
        sketches = similarity.sketch(articles, received)
        return cls(list(map(ref_of, articles)), sketches.joined_bands(), sketches.bodies)


class Arrival(msgspec.Struct):
    articles: list[Article]
    now: int
    deletions: list[int]  # Their rows.
    sketched: Sketched | None = None  # If that is done already.

    @property
    def received(self) -> list[int]:
        return [self.now] * len(self.articles)


def arriving(batches: Iterable[list[Article]], start: int) -> Iterator[Arrival]:
    """A millisecond apart: in order of arrival, however long each takes."""
    for now, articles in enumerate(batches, start):
        yield Arrival(articles, now, [row for row, article in enumerate(articles) if type(article) is Deletion])
