"""What the namespace stores about articles, links and clusters, as MessagePack that Lua reads too.

A field named `stored_` is None where it has its usual value, which saves a quarter of a record. Read the property.
"""

from typing import Any

import msgspec

from newsfold.stream.results import Role

# An edge's kind: what this end is to the other, or that an editor joined them.
COPY, ABRIDGES, ABRIDGED_BY, JOINED = "c", "u", "d", "j"
REVERSE = {COPY: COPY, ABRIDGES: ABRIDGED_BY, ABRIDGED_BY: ABRIDGES, JOINED: JOINED}
# An edge's state: it holds a cluster together, does not, or may not because of an editor's separation.
HELD, LOOSE, REFUSED = "h", "l", "r"
REF_IN_CLUSTER_ID = 8  # Hex digits.
TIME_DIGITS, TIME_OFFSET = 13, 2**46


def sortable(milliseconds: int) -> str:
    """A time as the lists of members hold it. The same as `sortable` in lua/tallies.lua."""
    return f"{milliseconds + TIME_OFFSET:0{TIME_DIGITS}x}"


class Content(msgspec.Struct, array_like=True, gc=False):
    """The part of an article's record that workers write. lua/records.lua knows its fields by their places."""

    ref: str  # Names this id with this title and text: the key of its sketch, in hex.
    revision: int
    stored_dated: int | None
    source: str
    topic: str | None
    arrived: int  # When this text arrived. Retention counts from here.
    stored_received: int | None
    title: str
    url: str = ""
    published_at: int | None = None
    updated_at: int | None = None
    label: str | None = None
    guess: str | None = None
    confidence: float | None = None
    earlier_labels: tuple[str, ...] = ()  # Already learned, so that none is learned twice.
    language: str | None = None
    url_hash: int = 0  # Unless it is 0, the title and URL are stored with the sketch, and are empty here.
    date_only: bool = False  # Its publication time was given as a day.
    source_key: str | None = None  # What its source is counted as, if not the source with A to Z in lower case.
    position: tuple[str, int] | None = None  # The partition and offset of its message, if that had no time.
    rewrites: int = 0  # How often it was stored anew, by which a writer notices another.

    @property
    def dated(self) -> int:
        """Publication time, or first arrival where there is none."""
        if self.stored_dated is not None:
            return self.stored_dated
        return self.arrived if self.published_at is None else self.published_at

    @property
    def received(self) -> int:
        """The time on its latest message, which an editor's deletion is compared with."""
        return self.arrived if self.stored_received is None else self.stored_received


class Record(msgspec.Struct, array_like=True, gc=False):
    """A field of `articles`. The commit writes all but the content."""

    stored_cluster: str | None  # Never None in a cluster of two or more.
    sequence: int  # Order of first arrival.
    version: int
    stored_role: Role | None
    story: str
    content: Content
    editors_label: str | None = None

    @property
    def cluster(self) -> str:
        """Usually the one that it founded. The same as `cluster_id` in lua/records.lua."""
        return self.stored_cluster or f"c{self.content.ref[:REF_IN_CLUSTER_ID]}{self.sequence:x}"

    @property
    def role(self) -> Role:
        return self.stored_role or "noise"

    @property
    def label(self) -> str | None:
        """The label that it was given, as opposed to a guess."""
        return self.editors_label or self.content.label


class Summary(msgspec.Struct, gc=False):
    """A field of `clusters`, which holds those of two or more."""

    size: int
    sources: int
    shown: str
    original: str
    version: int


class Edge(msgspec.Struct, gc=False):
    """One end of a link."""

    kind: str
    state: str
    evidence: bytes  # Its first byte is the link's strength. An editor's join has none.


class Node(msgspec.Struct, array_like=True):
    """A field of `nodes`, which holds the articles that have links. Its other fields are for lua/nodes.lua."""

    cluster: str
    anchor: str | None = None  # The neighbour by which a border point is in its cluster.
    packed_edges: dict[str, str] | tuple[()] = ()  # Lua packs {} as [].

    def edges(self) -> dict[str, Edge]:
        return {other: Edge(e[0], e[1], bytes.fromhex(e[2:])) for other, e in dict(self.packed_edges).items()}


decode_record = msgspec.msgpack.Decoder(Record).decode
decode_summary = msgspec.msgpack.Decoder(Summary).decode
_decode_node = msgspec.msgpack.Decoder(Node | dict[str, Any]).decode


def decode_node(packed: bytes) -> Node:
    node: Node | dict[str, Any] = _decode_node(packed)
    # Format 1 named its fields.
    return node if isinstance(node, Node) else Node(node["cluster"], node.get("anchor"), node["edges"])
