"""What the namespace stores about articles, links and clusters, as MessagePack that Lua reads too."""

import msgspec

from newsfold.stream.results import Role


class Content(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """The part of an article's record that workers write. `records.lua` reads the first six fields."""

    ref: str  # Names this id with this title and text: the key of its sketch, in hex.
    revision: int
    dated: int  # Publication time, or first arrival where there is none.
    source: str
    topic: str | None
    arrived: int  # When this text arrived. Retention counts from here.
    received: int  # The time on its message, which an editor's deletion is compared with.
    title: str
    url: str = ""
    published_at: int | None = None
    updated_at: int | None = None
    label: str | None = None
    guess: str | None = None
    confidence: float | None = None
    earlier_labels: tuple[str, ...] = ()  # Already learned, so that none is learned twice.
    language: str | None = None


class Record(msgspec.Struct, array_like=True, gc=False):
    """A field of `articles`. Link writes all but the content."""

    cluster: str
    sequence: int  # Order of first arrival.
    version: int
    role: Role
    story: str
    content: Content


class Summary(msgspec.Struct, gc=False):
    """A field of `clusters`, which holds those of two or more."""

    size: int
    sources: int
    shown: str
    original: str
    version: int


class Edge(msgspec.Struct, gc=False):
    kind: str  # "c" a copy; "u" this end abridges the other; "d" the other end abridges this one.
    state: str  # "h" holds a cluster together; "l" loose; "r" refused, for an editor's separation.
    evidence: bytes


class Node(msgspec.Struct):
    """A field of `nodes`, which holds the articles that have links."""

    cluster: str
    anchor: str | None = None  # The neighbour that a border point sits with.
    packed_edges: dict[str, str] | tuple[()] = msgspec.field(name="edges", default=())  # Lua packs {} as [].

    def edges(self) -> dict[str, Edge]:
        return {other: Edge(e[0], e[1], bytes.fromhex(e[2:])) for other, e in dict(self.packed_edges).items()}


decode_record = msgspec.msgpack.Decoder(Record).decode
decode_summary = msgspec.msgpack.Decoder(Summary).decode
decode_node = msgspec.msgpack.Decoder(Node).decode
