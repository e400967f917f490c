"""The server goes on answering while clients stall or crowd it."""

import resource
import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack

import pytest

from newsfold.engine.index import Index
from newsfold.web import endpoints
from tests.deployment import NEWSFOLD, Service
from tests.news import report
from tests.newsfold.web.served import served

DESCRIPTORS = 256


class Limited(Service):
    def command(self):
        return [
            "sh",
            "-c",
            f'ulimit -n {DESCRIPTORS}; exec "$@"',
            "sh",
            NEWSFOLD,
            "serve",
            "--port",
            self.port,
            *self.flags,
        ]


@pytest.mark.parametrize(
    "sent",
    [b"GET /healthz HTTP/1.1\r\nHo", b"POST /v1/check HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"],
)
def test_half_sent_requests_leave_the_probes_and_the_log_alone(tmp_path, redis_url, sent):
    assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 2 * DESCRIPTORS
    with Limited(tmp_path / "serve", ["--redis", redis_url]) as server, ExitStack() as clients:
        for _ in range(DESCRIPTORS + 50):
            clients.enter_context(socket.create_connection(("127.0.0.1", server.port), 60)).sendall(sent)
        assert [server.get(path)[0] for path in ("/healthz", "/readyz", "/v1/topics")] == [200] * 3
        assert len(server.log.read_text().splitlines()) < 5


def test_a_crowd_of_slow_comparisons_is_turned_away_and_other_pages_answer(redis_url, feed, monkeypatch):
    released, explain = threading.Event(), Index.explain
    monkeypatch.setattr(Index, "explain", lambda *arguments: released.wait() and explain(*arguments))
    monkeypatch.setattr(endpoints, "TURN_SECONDS", 1)
    feed.send([report("a"), report("b", "a")])
    with served(redis_url, feed.namespace.name) as client, ThreadPoolExecutor(50) as pool:
        try:
            answers = as_completed(pool.submit(client.get, "/v1/explain?a=a&b=b") for _ in range(50))
            turned_away = [next(answers).result().status_code for _ in range(50 - endpoints.COMPARING_THREADS)]
            assert (set(turned_away), client.get("/v1/articles/a").status_code) == ({503}, 200)
        finally:
            released.set()
        assert {future.result().status_code for future in answers} == {200}
