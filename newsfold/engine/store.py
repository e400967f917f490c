"""What an index stands on: its server, its namespace and its pipeline. Each is opened on first use.

The engine imports Redis's client only inside its methods, so that it loads while an embedded server starts.
"""

import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Literal, Self

from newsfold.consumers.pipeline.settings import Recipe
from newsfold.state.settings import DEFAULT_REDIS, StoreSettings
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.errors import NewsfoldError, Unavailable, UsageError
from newsfold.stream.settings import Config

if TYPE_CHECKING:
    from newsfold.consumers.pipeline.pipeline import Pipeline
    from newsfold.state.layout import Layout
    from newsfold.state.namespace import Namespace

TURN_SECONDS = 10  # How long a comparison waits for those before it. The first compiles kernels.

Use = Literal["stream", "whole input", "copies only", "comparing"]


class Store:
    def __init__(self, config: Config, *, making: bool = False) -> None:
        """`making` creates the `state` folder or, if no store is named, a temporary server."""
        place = config[StoreSettings]
        if place.redis and place.state:
            raise UsageError("give either --redis or --state")
        if place.state and not (making or place.state.is_dir()):
            raise NewsfoldError(f"--state {place.state}: no such folder")
        self.name, self.recipe, self.inputs = place.namespace, Recipe(**config.given), config[InputSettings]
        self.temporary = making and not (place.redis or place.state)
        self.url = place.redis or DEFAULT_REDIS
        self._resources, self._jobs = ExitStack(), ExitStack()
        self._closing = weakref.finalize(self, _close, self._jobs, self._resources)
        self._writing, self._comparing, self._has_written = threading.RLock(), threading.Lock(), False
        self._namespace: Namespace | None = None
        self._pipelines: dict[Use, tuple[Layout, Pipeline]] = {}
        if place.state or self.temporary:
            from newsfold.state.embedded import embedded_server

            self.url = self._resources.enter_context(embedded_server(place.state))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the store. An embedded server stops with its last user, and a temporary one's data goes."""
        with self._writing:
            self._closing()

    @contextmanager
    def connected(self) -> Iterator["Namespace"]:
        """The namespace, which may be empty. Inside, a failure of Redis is a `NewsfoldError`."""
        with self._reached() as (namespace, _):
            yield namespace

    @contextmanager
    def writing(self) -> Iterator["Namespace"]:
        """The namespace, made if need be, for one of this process's writers at a time."""
        with self._ensured() as (namespace, _):
            yield namespace

    @contextmanager
    def pipeline(self, use: Use = "stream") -> Iterator["Pipeline"]:
        """The pipeline, for one of this process's writers at a time."""
        with self._ensured() as (namespace, layout):
            yield self._built(use, namespace, layout)

    @contextmanager
    def comparing(self) -> Iterator["Pipeline"]:
        """A pipeline for copies alone, which waits for no writer and records no setting. The namespace must exist."""
        from newsfold.state.layout import existing_layout

        if not self._comparing.acquire(timeout=TURN_SECONDS):
            raise Unavailable("other comparisons are in hand: try again")
        try:
            with self._reached() as (namespace, layout):
                yield self._built("comparing", namespace, layout or existing_layout(namespace))
        finally:
            self._comparing.release()

    @contextmanager
    def _reached(self) -> Iterator[tuple["Namespace", "Layout | None"]]:
        from newsfold.state.connection import connect, plain_errors
        from newsfold.state.layout import stored_layout
        from newsfold.state.namespace import Namespace

        if not self._closing.alive:
            raise UsageError("the index is closed")
        with plain_errors(self.url):
            # Threads that race here make a client each, which is better than queueing for a silent server.
            self._namespace = self._namespace or Namespace(
                self._resources.enter_context(closing(connect(self.url))), self.name
            )
            yield self._namespace, stored_layout(self._namespace)

    @contextmanager
    def _ensured(self) -> Iterator[tuple["Namespace", "Layout"]]:
        from newsfold.consumers.pipeline.recorded import ensure_namespace

        with self._writing, self._reached() as (namespace, layout):
            if not layout or not self._has_written:
                layout, self._has_written = ensure_namespace(namespace, self.recipe), True
            yield namespace, layout

    def _built(self, use: Use, namespace: "Namespace", layout: "Layout") -> "Pipeline":
        """Built anew only when the namespace was, or when another program changes its settings."""
        if use in self._pipelines and self._pipelines[use][0] == layout:
            return self._pipelines[use][1]
        from newsfold.consumers.pipeline.assembly import build_pipeline

        plain = use in ("copies only", "comparing")
        recipe = Recipe(**self.recipe.given | {"copies_only": True}) if plain else self.recipe
        pipeline = build_pipeline(namespace, layout, recipe, whole_input=use == "whole input")
        if use != "whole input":  # That one gathers what it is given, so it serves once.
            self._pipelines[use] = layout, pipeline
        return pipeline


def _close(jobs: ExitStack, resources: ExitStack) -> None:
    with resources:
        jobs.close()
