"""The commit: the one way in which articles, links and corrections enter the namespace."""

from typing import Literal, NamedTuple, Self

import msgspec

from newsfold.state.graph.records import Content, Record
from newsfold.state.namespace import Namespace
from newsfold.state.partitions import Fenced, Span
from newsfold.state.retention.retention import arrival_entry
from newsfold.state.scripts import Script
from newsfold.stream.corrections import Correction
from newsfold.stream.results import Status

COMMIT = Script("clock.lua", "bulk.lua", "graph/lua/commit.lua")

encode = msgspec.msgpack.Encoder().encode

# What an edit does to the article's result: a higher version, that and a `moved` result, or neither.
Shows = Literal["version", "moved", "nothing"]


class Conflict(Exception):
    """Another writer changed one of these articles after they were read. Nothing was written."""


class Link(NamedTuple):
    other: str
    other_ref: str
    kind: str  # See Edge.
    evidence: str  # In hex.


class Links(NamedTuple):
    """One article's new links. Each names both contents, and is void once either is superseded."""

    id: str
    ref: str
    links: list[Link]


class StoryMerge(NamedTuple):
    """The larger survives, or else the first. Void if either has no articles."""

    first: str
    second: str


class StoryMove(NamedTuple):
    """Takes the article's copies along. Void unless it is still in `origin`, and `target` has articles."""

    article_id: str
    origin: str
    target: str


class Edit(msgspec.Struct, gc=False):
    """A change to the record that had this sequence and this many rewrites (both 0: there was none)."""

    id: str
    sequence: int
    rewrites: int
    story: str  # Taken only with a new text.
    shows: Shows

    @classmethod
    def of(cls, id: str, record: Record | None, story: str = "", shows: Shows = "version") -> Self:
        sequence, rewrites = (record.sequence, record.content.rewrites) if record else (0, 0)
        return cls(id, sequence, rewrites, story, shows)


class Change(msgspec.Struct):
    now: int
    silent: bool = False
    spans: list[Span] = []
    published: str | None = None  # See Partitions.published.
    corrections_seen: int | None = None
    added: list[str] = []
    refs: list[str] = []
    stories: list[str] = []  # One for each added article, or none.
    edits: list[Edit] = []
    links: list[Links] = []
    mends: list[Links] = []
    corrections: list[Correction] = []
    cuts: list[tuple[str, str]] = []
    retries: list[str] = []
    touched: list[str] = []  # Articles whose results get a higher version.
    story_merges: list[StoryMerge] = []
    story_moves: list[StoryMove] = []


class Attachments(msgspec.Struct):
    """What the commit stores without looking inside."""

    contents: list[Content | None] = []  # Of the added articles, then of the edited. None removes.
    statuses: tuple[list[str], list[Status]] | None = None
    lesson: bytes = b""
    arrivals: list[str] = []


def commit(namespace: Namespace, change: Change, attached: Attachments | None = None) -> None:
    """Apply a change whole, and see its work through."""
    attached = attached or Attachments()
    for edit, content in zip(change.edits, attached.contents[len(change.added) :], strict=True):
        if content:
            content.rewrites = edit.rewrites + 1
    arguments = [
        encode(change),
        encode(attached.statuses) if attached.statuses else b"",
        attached.lesson,
        arrival_entry(attached.arrivals) if attached.arrivals else b"",
        *[b"" if content is None else encode(content) for content in attached.contents],
    ]
    while (outcome := namespace.run(COMMIT, arguments)) == b"busy":
        finish_work(namespace)
    if outcome == b"fenced":
        raise Fenced
    if outcome == b"conflict":
        raise Conflict
    if outcome == b"applied":
        finish_work(namespace)


def finish_work(namespace: Namespace) -> None:
    """Finish the graph work that is stored, whoever left it."""
    while namespace.run(COMMIT, [b""]) != b"done":
        pass
