"""What goes into the pipeline, and what comes out."""

import enum
from typing import TYPE_CHECKING

import msgspec

from newsfold.consumers.pipeline.arrivals import Sketched
from newsfold.state.partitions import Span
from newsfold.stream.articles.article import Article
from newsfold.stream.corrections import Correction
from newsfold.stream.results import Status

if TYPE_CHECKING:
    from newsfold.stream.text.words import Terms


class Special(enum.Enum):
    """A row that is not simply an article to take in. A deletion's Article has only its id."""

    TOMBSTONE = enum.auto()
    RETRACTION = enum.auto()  # An editor's deletion.
    REPLAY = enum.auto()  # Committed before, and read again because a shard lost it.


class Batch(msgspec.Struct):
    articles: list[Article]
    received: list[int]  # The time on each message.
    now: int
    special: dict[int, Special] = {}
    spans: list[Span] = []
    published: str | None = None  # See Partitions.published.
    untimed: dict[int, tuple[str, int]] = {}  # The partition and offset of each row whose message has no time.
    deletions: dict[int, Correction] = {}  # What the editor said, for each row that is a RETRACTION.


class Prepared(msgspec.Struct):
    """A batch with all that can be computed without Redis."""

    batch: Batch
    ids: list[str]
    sketched: Sketched
    terms: "Terms | None"


class Enriched(msgspec.Struct):
    stories: dict[str, str] = {}  # Of each written article.
    lesson: bytes = b""  # For the model job.


class Outcome(msgspec.Struct):
    statuses: list[Status | None]  # For each row. None: it changed nothing and gets no result.
    candidates: int
    links: int
