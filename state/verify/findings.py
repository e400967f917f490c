"""What `verify` reads, and what it reports."""

import msgspec

from newsfold.state.graph.records import Node, Record, Summary


class Stored(msgspec.Struct):
    records: dict[str, Record]
    nodes: dict[str, Node]
    summaries: dict[str, Summary]
    density: int
    folds_sources: bool


class Finding(msgspec.Struct, frozen=True, order=True):
    invariant: str
    fails_for: str
