"""One URL reaches any kind of store, and keeps reaching it through that store's faults."""

import re

import pytest

from newsfold.state.connection import connect, plain_errors, with_every_node
from newsfold.state.embedded import fetched_valkey
from newsfold.state.lease import Lease
from newsfold.state.namespace import Namespace
from newsfold.state.queries.usage import memory
from newsfold.state.server_info import run_ids
from newsfold.stream.errors import NewsfoldError, Unavailable, UsageError
from tests.deployment import newsfold
from tests.servers import programs
from tests.servers.process import HOST, free_port, wait_until
from tests.servers.proxy import Proxy
from tests.servers.redis_cluster import RedisCluster
from tests.servers.redis_server import RedisServer
from tests.servers.sentinel import Sentinel

PASSWORD = "p@ss/word:#1"
USERS = {
    "admin": (PASSWORD, "~* +@all"),
    "newsfold": (PASSWORD, "~newsfold:* +@all -@dangerous +info"),
    "stranger": (PASSWORD, "~other:* +@all"),
}


def take_lease(url):
    with plain_errors(url):
        return Lease(Namespace(connect(url), "connection"), "job").hold()


def once_available(url, action):
    """Try again as the service does. Any error but `Unavailable` fails the test."""

    def attempt():
        try:
            with plain_errors(url):
                return [action()]
        except Unavailable:
            return None

    return wait_until(attempt, "the store", seconds=30)[0]


@pytest.fixture(scope="module", params=[programs.oldest_redis, fetched_valkey])
def secure(request, tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("secure"), request.param(), tls=True, users=USERS) as server:
        yield server


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with RedisCluster(tmp_path_factory.mktemp("cluster"), programs.oldest_redis()) as cluster:
        yield cluster


def test_scripts_run_on_every_kind_of_store(store_url):
    assert [take_lease(store_url), take_lease(store_url)] == [True, False]


def test_tls_with_a_user_limited_to_our_keys(secure):
    assert take_lease(secure.url_for("newsfold"))


@pytest.mark.parametrize(("user", "password"), [("newsfold", "wrong-secret"), ("stranger", None), (None, None)])
def test_a_refused_user_is_final_and_shows_no_password(secure, user, password):
    with pytest.raises(NewsfoldError, match="refused the user") as caught:
        take_lease(secure.url_for(user, password))
    assert not isinstance(caught.value, Unavailable)
    assert not any(secret in str(caught.value) for secret in ("wrong-secret", "p@ss", "p%40ss"))


def test_an_unknown_certificate_is_refused(secure):
    with pytest.raises(NewsfoldError, match="certificate verify failed"):
        take_lease(secure.url.partition("?")[0])


def test_an_absent_server_is_one_line_without_the_password():
    with pytest.raises(Unavailable, match=rf"\Acannot reach Redis at {HOST}:\d+: .*\Z") as caught:
        take_lease(f"redis://user:secret@{HOST}:{free_port()}")
    assert "secret" not in str(caught.value)


def test_a_restart_brings_back_the_last_save(tmp_path):
    with RedisServer(tmp_path) as server:
        client = connect(server.url)
        client.set("key", "saved")
        server.save()
        client.set("key", "lost")
        server.restart(kill=True)
        assert once_available(server.url, lambda: client.get("key")) == b"saved"


@pytest.mark.parametrize(("kill", "survivor"), [(False, b"last"), (True, b"replicated")])
def test_a_cluster_failover(cluster, kill, survivor):
    client, old = connect(cluster.url), cluster.primary_of("key")
    client.set("key", "replicated")
    if kill:
        cluster.stop_replicating("key")
    client.set("key", "last")
    cluster.failover("key", kill=kill)
    assert cluster.replica_of("key") is old
    assert once_available(cluster.url, lambda: client.get("key")) == survivor


def test_no_script_runs_on_half_a_slot(cluster):
    namespace = Namespace(connect(cluster.url), "moving")
    lease, old = Lease(namespace, "job"), cluster.primary_of(namespace.prefix)
    namespace.client.set(namespace.key("other"), 1)
    assert lease.hold()
    token = lease.token

    def is_held_back():
        with pytest.raises(Unavailable), plain_errors(cluster.url):
            lease.hold()

    cluster.migrate(namespace.prefix, midway=is_held_back)
    assert cluster.primary_of(namespace.prefix) is not old
    assert once_available(cluster.url, lease.hold)
    assert lease.token == token


def test_a_sentinel_failover(tmp_path):
    with Sentinel(tmp_path) as group:
        client = connect(group.url)
        client.set("key", "replicated")
        group.stop_replicating()
        client.set("key", "lost")
        group.failover()
        assert once_available(group.url, lambda: client.append("key", "!"))
        assert group.primary.client.get("key") == b"replicated!"


def test_a_cluster_is_reached_after_its_named_node_has_died_for_good(cluster):
    url = cluster.primary_of("key").url
    client = connect(url)
    before, every_node = run_ids(client), with_every_node(url, client)
    cluster.kill_primary("key")
    try:
        assert len(once_available(url, lambda: run_ids(client) - before)) == 1
        assert once_available(url, lambda: connect(every_node).set("key", "value"))
    finally:
        cluster.heal()


def test_several_servers_that_are_no_cluster_are_refused(redis_url):
    with pytest.raises(UsageError, match="Redis Cluster"):
        connect(f"{redis_url},{HOST}:{free_port()}")


def test_a_switchover_behind_a_proxy(tmp_path):
    with RedisServer(tmp_path / "old") as old, RedisServer(tmp_path / "new") as new, Proxy(old) as proxy:
        lease = Lease(Namespace(connect(url := f"redis://{proxy.address}")), "job")
        assert lease.hold()
        old.client.replicaof(HOST, new.port)
        proxy.server = new
        assert once_available(url, lease.hold)
        assert new.client.exists("newsfold:{default}:lease:job")


def test_a_server_may_leave_any_field_out_of_its_info(tmp_path):
    def renamed(reply):
        return re.sub(rb"(?<=\n)\w(?=(un_id|ole|sed_memory|axmemory|axmemory_policy):)", b"x", reply)

    with RedisServer(tmp_path) as server, Proxy(server, renamed) as proxy:
        client = connect(url := f"redis://{proxy.address}")
        assert (run_ids(client), memory(Namespace(client))) == (set(), (0, 0))
        assert newsfold("cluster", "-", "--copies-only", "--redis", url, input='{"text": "Rain."}').lines


def test_redis_6_is_refused_in_one_line(tmp_path):
    with RedisServer(tmp_path, programs.unsupported_redis()) as server:
        for command in (["cluster", "-"], ["run", "--port", free_port(), "--kafka", f"{HOST}:{free_port()}"]):
            done = newsfold(*command, "--redis", server.url, input='{"text": "Rain."}', status=1)
            assert re.fullmatch(r".*Redis 6\.2.*needs Redis 7.*\n", done.stderr)
