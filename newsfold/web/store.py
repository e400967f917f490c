"""The namespace that requests read. It is reached on first use, so the server starts while Redis is down."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from newsfold.state.connection import connect, plain_errors
from newsfold.state.layout import Layout, existing_layout, stored_layout
from newsfold.state.namespace import Namespace
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.errors import Unavailable
from newsfold.stream.text.settings import WordSettings

if TYPE_CHECKING:
    from newsfold.consumers.pipeline.pipeline import Pipeline

TURN_SECONDS = 10  # How long a request waits for the pipeline, which compiles kernels on its first use.


class Store:
    def __init__(self, url: str, name: str, copies: CopySettings) -> None:
        self.name, self._url, self._copies = name, url, copies
        self._namespace: Namespace | None = None
        self._built: tuple[Layout, Pipeline] | None = None
        self._turn = threading.Lock()

    @property
    def namespace(self) -> Namespace:
        self._namespace = self._namespace or Namespace(connect(self._url), self.name)
        return self._namespace

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turns Redis's failures into plain errors, and refuses a namespace in a later format."""
        with plain_errors(self._url):
            stored_layout(self.namespace)
            yield

    @contextmanager
    def pipeline(self) -> Iterator["Pipeline"]:
        """Lent to one request at a time. It is built anew only if the namespace was."""
        if not self._turn.acquire(timeout=TURN_SECONDS):
            raise Unavailable("other comparisons are in hand: try again")
        try:
            from newsfold.consumers.pipeline.assembly import stored_pipeline

            layout = existing_layout(self.namespace)
            if not self._built or self._built[0] != layout:
                self._built = layout, stored_pipeline(self.namespace, self._copies, WordSettings())
            yield self._built[1]
        finally:
            self._turn.release()

    def close(self) -> None:
        if self._namespace:
            self._namespace.client.close()
