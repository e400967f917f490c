"""Keeps a catalog current, from the stream `changes`.

Each commit appends the ids of the articles whose records it wrote, and trims the stream to a fifth of the store. An
entry's id holds the time, so it never comes again. A keeper that no longer finds the last entry that it read has
fallen behind, or the namespace was rolled back or dropped, and it reads all records afresh.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from newsfold.state.catalog.catalog import Catalog
from newsfold.state.graph.read import read_records
from newsfold.state.graph.records import decode_record
from newsfold.state.namespace import Namespace
from newsfold.state.queries.usage import article_count

RECORDS_AT_ONCE = 4000
ENTRIES_AT_ONCE = 100
SPARE_ROWS = 10_000  # Emptied rows are shed by reading afresh, once they outnumber the others by this many.

Position = bytes | int  # The last entry read or, in a namespace that has no stream yet, its number of articles.


class CatalogKeeper:
    def __init__(self) -> None:
        self._turn = threading.RLock()
        self._catalog: Catalog | None = None
        self._position: Position = 0

    @contextmanager
    def current(self, namespace: Namespace) -> Iterator[Catalog]:
        """The catalog, with all that was committed before this call, for one thread at a time."""
        with self._turn:
            if not self._catalog or _is_bloated(self._catalog) or not self._catch_up(self._catalog):
                self._catalog = None  # So that its memory is free, and a load that fails leaves nothing.
                self._catalog = self._load(namespace)
            yield self._catalog

    def _load(self, namespace: Namespace) -> Catalog:
        catalog, self._position, cursor = Catalog(namespace), _latest(namespace), 0
        while True:
            cursor, page = namespace.client.hscan(namespace.key("articles"), cursor, count=RECORDS_AT_ONCE)
            records = dict(zip(map(bytes.decode, page), map(decode_record, page.values()), strict=True))
            catalog.update(records, records)
            self._catch_up(catalog)  # Or a busy feed would outrun a long load. Should it fail, the next call loads.
            if not cursor:
                return catalog

    def _catch_up(self, catalog: Catalog) -> bool:
        """False if changes have been missed."""
        namespace = catalog.namespace
        if isinstance(self._position, int):
            return self._position == _latest(namespace)
        while True:
            entries = namespace.client.xrange(namespace.key("changes"), self._position, count=ENTRIES_AT_ONCE)
            if not entries or entries[0][0] != self._position:
                return False
            if ids := list({id for _, fields in entries[1:] for id in msgspec.msgpack.decode(fields[b"ids"])}):
                catalog.update(ids, read_records(namespace, ids, titles=False))
            self._position = entries[-1][0]
            if len(entries) < ENTRIES_AT_ONCE:
                return True


def _latest(namespace: Namespace) -> Position:
    entries = namespace.client.xrevrange(namespace.key("changes"), count=1)
    return bytes(entries[0][0]) if entries else article_count(namespace)


def _is_bloated(catalog: Catalog) -> bool:
    return catalog.articles.length > 2 * len(catalog.articles.rows) + SPARE_ROWS
