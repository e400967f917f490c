import logging
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest

import newsfold
from newsfold.stream.errors import NewsfoldError
from newsfold.web import console, forms, openapi
from newsfold.web.server import address, listen, serving
from newsfold.web.settings import HttpSettings
from tests.newsfold.web.served import answer, served
from tests.servers.process import wait_until
from tests.servers.redis_server import RedisServer

PROBES = ["/metrics", "/healthz", "/readyz"]
PATHS = [endpoint.path for endpoint in (*openapi.ENDPOINTS, *console.ENDPOINTS, *forms.ENDPOINTS)]
GUARDED = [*PATHS, "/v1/openapi.json", "/static/console.css", "/metrics/", "/metrics%2F..%2Ftopics"]
TOKEN = "sésame: ouvre-toi"


def statuses(client, paths, **options):
    return {client.get(path, **options).status_code for path in paths}


def test_beyond_loopback_only_the_probes_answer_without_a_token(redis_url):
    with served(redis_url, host="0.0.0.0") as client:
        assert statuses(client, PROBES) == {200}
        assert statuses(client, GUARDED) == statuses(client, GUARDED, auth=("", "")) == {403}
        assert client.post("/v1/check", json={"title": "Rain"}).status_code == 403
        assert "--token" in answer(client, "/", 403)["error"]


@pytest.mark.parametrize("host", ["0.0.0.0", "127.0.0.1"])
def test_a_token_is_taken_as_a_bearer_token_or_a_password(redis_url, host, caplog):
    caplog.set_level(logging.DEBUG, "newsfold")
    pages = ["/", "/v1/stories"]
    with served(redis_url, host=host, token=TOKEN) as client:
        assert statuses(client, PROBES) == {200}
        assert statuses(client, GUARDED) == {401}
        assert client.get("/").headers["www-authenticate"].startswith("Basic ")
        assert statuses(client, pages, headers={"Authorization": f"Bearer {TOKEN}".encode()}) == {200}
        assert statuses(client, pages, auth=("editor", TOKEN), headers={"Host": "news.example"}) == {200}
        for wrong in ("Bearer", f"Bearer {TOKEN[:-1]}", f"Basic {TOKEN}", "Basic a", f"Other {TOKEN}"):
            assert statuses(client, pages, headers={"Authorization": wrong.encode()}) == {401}
        assert statuses(client, pages, auth=(TOKEN, "")) == {401}
    assert "listening on" in caplog.text
    assert TOKEN not in caplog.text


def test_on_loopback_a_foreign_host_header_is_refused(client):
    for host in ("localhost", "LOCALHOST:8080", "127.0.0.1:1", "[::1]:9400"):
        assert statuses(client, ["/", "/v1/topics"], headers={"Host": host}) == {200}
    for host in ("rebound.example", "localhost.rebound.example", "127.0.0.1.rebound.example:9400", "[", ""):
        assert statuses(client, ["/", "/v1/topics"], headers={"Host": host}) == {403}
    assert statuses(client, PROBES, headers={"Host": "monitor.example"}) == {200}


def test_the_probes_report_the_service(redis_url):
    unready, unhealthy = ["worker 0: starting", "worker 1: starting"], []
    service = SimpleNamespace(metrics=lambda: b"newsfold_x 1\n", unready=lambda: unready, unhealthy=lambda: unhealthy)
    service.cautions = list
    with served(redis_url, service=service) as client:

        def probe(path):
            response = client.get(path)
            return response.status_code, response.text.splitlines()

        assert [probe(path) for path in PROBES] == [(200, ["newsfold_x 1"]), (200, ["ok"]), (503, unready)]
        unready.clear()
        unhealthy.append("worker 0: stuck")
        assert (probe("/readyz"), probe("/healthz")) == ((200, ["ok"]), (503, ["worker 0: stuck"]))
        service.cautions = lambda: ["the rebuild lacks 3 days"]
        assert probe("/readyz") == (200, ["ok", "the rebuild lacks 3 days"])


def test_redis_being_down_is_a_503_without_the_password_and_passes(tmp_path, caplog):
    password = "hunter-two"
    with RedisServer(tmp_path, users={"reader": (password, "~* +@all")}) as redis:
        with pytest.raises(NewsfoldError, match="refused the user"), served(redis.url_for("reader", "wrong")):
            pass
        redis.kill()
        with served(redis.url) as client:
            for _ in ("down from the start", "down after use"):
                for response in map(client.get, ("/readyz", "/", "/v1/articles/a")):
                    assert response.status_code == 503
                    assert "reach Redis" in response.text
                    assert password not in response.text
                assert statuses(client, ["/metrics", "/healthz"]) == {200}
                redis.start()
                assert statuses(client, ["/readyz", "/", "/v1/stories"]) == {200}
                redis.kill()
    assert password not in caplog.text


def test_stopping_does_not_wait_for_a_request_that_is_stuck(redis_url):
    entered, released = threading.Event(), threading.Event()
    service = SimpleNamespace(unready=lambda: (entered.set(), released.wait()), cautions=list)
    with ThreadPoolExecutor() as pool:
        try:
            with served(redis_url, service=service) as client:
                stuck = pool.submit(httpx.get, client.base_url.join("/readyz"), trust_env=False, timeout=30)
                assert entered.wait(30)
            assert "is stopping" in stuck.result().text
        finally:
            released.set()


def test_a_fault_of_ours_is_logged_and_not_shown(feed, client, caplog):
    feed.namespace.client.set(feed.namespace.key("articles"), "not a hash")
    assert "WRONGTYPE" not in answer(client, "/v1/articles/a", 500)["error"]
    wait_until(lambda: "WRONGTYPE" in caplog.text, "the log line", 10)


def test_a_port_in_use_or_a_bad_host_is_one_clear_error():
    with listen(HttpSettings(port=0)) as taken, pytest.raises(NewsfoldError, match=r"--port \d+: .*in use$"):
        listen(HttpSettings(port=taken.getsockname()[1]))
    with pytest.raises(NewsfoldError, match=r"cannot listen on --host a\.\.b "):
        listen(HttpSettings(host="a..b", port=0))


def test_ipv6_loopback_is_served_or_clearly_refused(redis_url):
    http = HttpSettings(host="::1", port=0)
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        with pytest.raises(NewsfoldError, match="cannot listen on --host ::1"):
            listen(http)
        return
    with listen(http) as listener, newsfold.open(redis=redis_url) as index, serving(listener, http, index):
        assert httpx.get(address(listener), trust_env=False).status_code == 200


def test_starting_loads_no_array_library():
    code = "import sys, newsfold.web.server; print({'numpy', 'numba', 'prometheus_client'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
