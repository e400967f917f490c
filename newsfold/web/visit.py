"""What a view is given beside its parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from newsfold.engine.index import Index
from newsfold.stream.articles.article import Article
from newsfold.stream.errors import NewsfoldError
from newsfold.stream.results import Result


class Service(Protocol):
    def metrics(self) -> bytes: ...

    def unready(self) -> list[str]:
        """Why it cannot work now. Empty if it can."""

    def unhealthy(self) -> list[str]:
        """Why it should be restarted. Empty if it should not."""

    def cautions(self) -> list[str]:
        """What an operator should know, though it works."""

    def submit(self, articles: Sequence[Article]) -> list[Result]:
        """Take articles in, and wait for their results."""


class NoWorkers:
    """The service when there are no workers, as under `newsfold serve`."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def metrics(self) -> bytes:
        return b"# This process runs no workers. The metrics of newsfold come from `newsfold run`.\n"

    def unready(self) -> list[str]:
        try:
            with self._index.connected():
                return []
        except NewsfoldError as error:
            return [str(error)]

    def unhealthy(self) -> list[str]:
        return []

    def cautions(self) -> list[str]:
        return []

    def submit(self, articles: Sequence[Article]) -> list[Result]:
        return self._index.add_articles(list(articles))


@dataclass(frozen=True)
class Visit:
    index: Index
    service: Service
    editable: bool  # There is a write token, so the console offers corrections.
    site: str  # As the request addressed it, such as `http://localhost:9400`.
    address: str  # The request's path and query.
