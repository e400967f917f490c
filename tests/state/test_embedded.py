import logging
import os
import signal
import stat
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import redis

from newsfold.state import conda
from newsfold.state.connection import connect
from newsfold.state.embedded import embedded_server, fetched_valkey
from newsfold.stream.errors import NewsfoldError
from tests.servers.process import wait_until
from tests.servers.programs import oldest_redis

USER = """
import sys, time
from pathlib import Path
from newsfold.state.connection import connect
from newsfold.state.embedded import embedded_server

with embedded_server(*map(Path, sys.argv[1:])) as url:
    try:
        print(url, flush=True)
        sys.stdin.read()
    except KeyboardInterrupt:
        time.sleep(0.3)  # Long enough for a server that was interrupted too to exit.
    print(connect(url).incr("users"))
"""


@contextmanager
def other_process(*folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", USER, *folder], start_new_session=True, **pipes) as process:
        yield process


def answers(url):
    try:
        return connect(url).ping()
    except redis.ConnectionError:
        return False


def socket_of(url):
    return Path(redis.connection.parse_url(url)["path"])


def use(binary, monkeypatch, tmp_path):
    """Make `binary` the only server on PATH."""
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    (folder / binary.name).symlink_to(binary)
    (folder / "rm").symlink_to("/bin/rm")
    monkeypatch.setenv("PATH", str(folder))


def test_it_is_private_never_evicts_and_leaves_nothing():
    with embedded_server() as url:
        config = connect(url).config_get("port", "maxmemory-policy")
        assert config == {"port": "0", "maxmemory-policy": "noeviction"}
        assert stat.S_IMODE(socket_of(url).parent.stat().st_mode) == 0o700
        pid = connect(url).info()["process_id"]
    assert not socket_of(url).parent.exists()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


@pytest.mark.parametrize("name", ["x" * 120, "新闻 #1 100%?"])
def test_long_and_odd_paths(name, tmp_path, monkeypatch):
    with tempfile.TemporaryDirectory(name, dir="/tmp") as temp:
        monkeypatch.setattr(tempfile, "tempdir", temp)
        with embedded_server(tmp_path / name) as url:
            assert answers(url)


@pytest.mark.parametrize("durable", [False, True])
def test_it_dies_with_a_killed_parent(durable, tmp_path):
    with other_process(*[tmp_path] * durable) as parent:
        url = parent.stdout.readline().strip()
        client = connect(url)
        client.ping()
        parent.kill()
    wait_until(lambda: not socket_of(url).parent.exists(), "the private folder to go")
    with pytest.raises(redis.ConnectionError):
        client.blpop("nothing", 10)


def test_it_outlasts_ctrl_c():
    with other_process() as parent:
        parent.stdout.readline()
        os.killpg(parent.pid, signal.SIGINT)
        assert parent.stdout.read() == "1\n"


def test_a_folder_survives_a_crash_of_both_processes(tmp_path):
    with other_process(tmp_path) as parent:
        client = connect(parent.stdout.readline().strip())
        client.set("key", "kept")
        os.kill(client.info()["process_id"], signal.SIGKILL)
        parent.kill()
    with embedded_server(tmp_path) as url:
        assert connect(url).get("key") == b"kept"


def test_a_shared_server_lasts_until_its_last_user_leaves(tmp_path):
    with other_process(tmp_path) as first:
        shared = first.stdout.readline().strip()
        with embedded_server(tmp_path) as url:
            assert url == shared
            assert first.communicate()[0] == "1\n"
            assert connect(url).incr("users") == 2
    assert not answers(url)


def test_users_that_come_and_go_at_once_lose_nothing(tmp_path):
    with ExitStack() as stack:
        users = [stack.enter_context(other_process(tmp_path)) for _ in range(4)]
        for user in users:
            user.stdin.close()
        visits = 0
        while any(user.poll() is None for user in users):
            with embedded_server(tmp_path) as url:
                connect(url).incr("users")
            visits += 1
            time.sleep(0.01)
    with embedded_server(tmp_path) as url:
        assert int(connect(url).get("users")) == len(users) + visits


def test_redis_and_valkey_open_each_others_folders(tmp_path, monkeypatch):
    for count, binary in enumerate([fetched_valkey(), oldest_redis(), fetched_valkey()], 1):
        use(binary, monkeypatch, tmp_path)
        with embedded_server(tmp_path / "state") as url:
            client = connect(url)
            client.xadd("stream", {"a": 1})
            assert (client.hincrby("hash", "opened"), client.xlen("stream")) == (count, count)
            client.bgrewriteaof()
            wait_until(lambda client=client: not client.info()["aof_rewrite_in_progress"], "the rewrite")


def test_a_folder_that_cannot_be_read_is_refused_and_left_alone(tmp_path):
    with embedded_server(tmp_path):
        pass
    [data] = tmp_path.glob("data/*.incr.aof")
    data.write_bytes(from_the_future := b"*1\r\n$6\r\nFUTURE\r\n")
    with pytest.raises(NewsfoldError, match=r"cannot open .*FUTURE"), embedded_server(tmp_path):
        pass
    assert data.read_bytes() == from_the_future


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(NewsfoldError, match="cannot keep state in"), embedded_server(tmp_path / "file"):
        pass


def test_an_old_redis_gives_way_to_valkey(tmp_path, monkeypatch):
    old = tmp_path / "redis-server"
    old.write_text("#!/bin/sh\necho 'Redis server v=6.2.6'\n")
    old.chmod(0o700)
    use(old, monkeypatch, tmp_path)
    with embedded_server() as url:
        assert connect(url).info()["server_name"] == "valkey"


def test_a_failed_fetch_is_announced_and_names_the_fix(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(conda, "user_cache_path", lambda name: tmp_path)
    with caplog.at_level(logging.WARNING), pytest.raises(NewsfoldError, match="put server on PATH"):
        conda.fetched("server", "[not a spec")
    assert "Fetching" in caplog.text
