"""The running service, as its HTTP server and its namespace see it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from newsfold.consumers.jobs.repeating import repeating
from newsfold.consumers.kafka.broker import Broker
from newsfold.consumers.service.submit import submit
from newsfold.consumers.service.supervisor import Supervisor
from newsfold.state.namespace import Namespace
from newsfold.state.partitions import recorded_gaps
from newsfold.state.presence import announce, withdraw
from newsfold.stream.articles.article import Article
from newsfold.stream.results import Result

ANNOUNCE_SECONDS = 1


class RunningService:
    def __init__(self, supervisor: Supervisor, broker: Broker) -> None:
        self.metrics, self.unready, self.unhealthy = supervisor.metrics, supervisor.unready, supervisor.unhealthy
        self._broker = broker
        self._gaps: list[str] = []

    def cautions(self) -> list[str]:
        return self._gaps

    def submit(self, articles: Sequence[Article]) -> list[Result]:
        return submit(self._broker, articles)

    @contextmanager
    def announced(self, namespace: Namespace, url: str) -> Iterator[None]:
        """Let the namespace know that a service is running, whatever its workers are doing."""

        def step() -> None:
            announce(namespace)
            self._gaps = list(map(str, recorded_gaps(namespace)))

        with repeating(url, step, ANNOUNCE_SECONDS, lambda: withdraw(namespace)):
            yield
