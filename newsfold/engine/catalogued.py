"""The catalog that lists and searches are answered from. It is read from Redis on first use, and then kept current."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from newsfold.engine.store import Store

if TYPE_CHECKING:
    from newsfold.state.catalog.catalog import Catalog
    from newsfold.state.catalog.keeper import CatalogKeeper


class Catalogued(Store):
    _keeper: "CatalogKeeper | None" = None

    @contextmanager
    def catalog(self) -> Iterator["Catalog"]:
        """The catalog with all that is stored by now, for one thread at a time."""
        from newsfold.state.catalog.keeper import CatalogKeeper

        self._keeper = self._keeper or CatalogKeeper()
        with self.connected() as namespace, self._keeper.current(namespace) as catalog:
            yield catalog

    def refresh_catalog(self, *, load: bool = False) -> None:
        """Do now what the next question would wait for. Without `load`, only for the kinds that were asked before."""
        if load or self._keeper:
            with self.catalog() as catalog:
                catalog.prepare(searching=load)
