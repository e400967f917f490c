"""One URL reaches any kind of store, and keeps reaching it through that store's faults."""

import pytest

from newsfold.state.connection import connect, plain_errors
from newsfold.state.embedded import fetched_valkey
from newsfold.state.lease import Lease
from newsfold.state.namespace import Namespace
from newsfold.stream.errors import NewsfoldError, Unavailable
from tests.servers import programs
from tests.servers.process import HOST, free_port, wait_until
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
