"""The namespace that requests read. It is reached on first use, so the server starts while Redis is down."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from state.connection import connect, plain_errors
from state.layout import Layout, stored_layout
from state.namespace import Namespace
from stream.copies.settings import CopySettings

if TYPE_CHECKING:
    from consumers.pipeline.pipeline import Pipeline


class Store:
    def __init__(self, url: str, name: str, copies: CopySettings) -> None:
        self.name, self._url, self._copies = name, url, copies
        self._namespace: Namespace | None = None
        self._built: tuple[Layout, Pipeline] | None = None

    @contextmanager
    def reading(self) -> Iterator[Namespace]:
        with plain_errors(self._url):
            self._namespace = self._namespace or Namespace(connect(self._url), self.name)
            stored_layout(self._namespace)  # Refuses a later format.
            yield self._namespace

    def close(self) -> None:
        if self._namespace:
            self._namespace.client.close()
