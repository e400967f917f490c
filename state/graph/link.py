"""Link: the one way in which articles, edges and corrections enter the namespace."""

from typing import NamedTuple

import msgspec

from newsfold.state.graph.records import Content
from newsfold.state.namespace import Namespace
from newsfold.state.partitions import Fenced, Span
from newsfold.state.scripts import Script
from newsfold.stream.corrections import Correction
from newsfold.stream.results import Status

PARTS = ("work", "records", "nodes", "clusters", "split", "dbscan", "edits", "link")
LINK = Script("clock.lua", "bulk.lua", *(f"graph/{part}.lua" for part in PARTS))

encode = msgspec.msgpack.Encoder().encode


class Conflict(Exception):
    """Another writer changed one of these articles after they were read. Nothing was written."""


class Link(NamedTuple):
    other: str
    other_ref: str
    kind: str  # See Edge.
    evidence: str  # In hex.


class Links(NamedTuple):
    """One article's new edges. Each names both contents, and is void once either is superseded."""

    id: str
    ref: str
    links: list[Link]


class Edit(msgspec.Struct):
    """A change to the record that had this sequence and revision (both 0: there was none)."""

    id: str
    sequence: int
    revision: int
    story: str = ""  # Taken only with a new text.


class Change(msgspec.Struct):
    density: int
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


class Attachments(msgspec.Struct):
    """What Link stores without looking inside."""

    contents: list[Content | None] = []  # Of the added articles, then of the edited. None removes.
    statuses: tuple[list[str], list[Status]] | None = None
    lesson: bytes = b""
    arrivals: list[str] = []


def link(namespace: Namespace, change: Change, attached: Attachments | None = None) -> None:
    """Apply a change whole, and see its work through."""
    attached = attached or Attachments()
    arguments = [
        encode(change),
        encode(attached.statuses) if attached.statuses else b"",
        attached.lesson,
        encode(attached.arrivals) if attached.arrivals else b"",
        *[b"" if content is None else encode(content) for content in attached.contents],
    ]
    while (outcome := namespace.run(LINK, arguments)) == b"busy":
        settle(namespace)
    if outcome == b"fenced":
        raise Fenced
    if outcome == b"conflict":
        raise Conflict
    if outcome == b"applied":
        settle(namespace)


def settle(namespace: Namespace) -> None:
    """Finish the graph work that is stored, whoever left it."""
    while namespace.run(LINK, [b""]) != b"done":
        pass
