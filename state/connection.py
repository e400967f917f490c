"""Reaches one server, a Redis Cluster or a Sentinel group from a single URL."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import hiredis
import redis
from redis import exceptions
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from newsfold.state.settings import OLDEST_REDIS
from newsfold.stream.errors import NewsfoldError, Unavailable, UsageError

CONNECT_SECONDS = 3
REPLY_SECONDS = 20  # Far above any script of ours, so a silent server is gone rather than slow.
SENTINEL_PORT = 26379

# redis-py's annotations cover its sync and async clients at once, so no reply has a usable type.
Client = Any

PASSING_FAULTS = (
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.ReadOnlyError,
    exceptions.ClusterError,
    exceptions.RedisClusterException,
    exceptions.TryAgainError,
    exceptions.AskError,
)


class RedisUnavailable(Unavailable):
    pass


class RedisFull(RedisUnavailable):
    pass


class Packer:
    """redis-py's own looks at each argument in Python first, and a batch has thousands."""

    def pack(self, command: str | bytes, *arguments: Any) -> list[bytes]:
        return [hiredis.pack_command((*command.split(), *arguments))]


class OneServer(redis.Redis):
    def execute_command(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().execute_command(*arguments, **options)  # type: ignore[no-untyped-call]
        except exceptions.ReadOnlyError:
            # After a switchover behind a name or a proxy, only new connections reach the new primary.
            self.connection_pool.disconnect(inuse_connections=False)
            self.connection_pool.update_active_connections_for_reconnect()
            raise


def connect(url: str) -> Client:
    """A client that never repeats a command by itself: callers decide what is safe to do again."""
    options = {
        "protocol": 2,
        "retry": Retry(NoBackoff(), 0),
        "socket_connect_timeout": CONNECT_SECONDS,
        "socket_timeout": REPLY_SECONDS,
    }
    try:
        if url.startswith(("redis+sentinel://", "rediss+sentinel://")):
            _greet(primary := _through_sentinels(url, options))
            return primary
        *earlier, last = _each_node(url)
        for node in earlier:
            with suppress(*PASSING_FAULTS):
                return _through_node(node, options, in_cluster=True)
        return _through_node(last, options, in_cluster=bool(earlier))
    except ValueError as error:
        raise UsageError(
            "--redis must be redis://HOST:PORT, rediss://HOST:PORT, unix://PATH or redis+sentinel://HOST:PORT/NAME"
        ) from error


def with_every_node(url: str, client: Client) -> str:
    """A URL that still reaches a Redis Cluster once the nodes that `url` names are gone."""
    if not isinstance(client, redis.RedisCluster):
        return url
    parts = urlsplit(url)
    login, at, hosts = parts.netloc.rpartition("@")
    found = [f"[{node.host}]:{node.port}" if ":" in node.host else node.name for node in client.get_nodes()]
    return parts._replace(netloc=login + at + ",".join(dict.fromkeys([*hosts.split(","), *found]))).geturl()


def _each_node(url: str) -> list[str]:
    netloc = urlsplit(url).netloc
    login, at, hosts = netloc.rpartition("@")
    return [url.replace(netloc, login + at + host, 1) for host in hosts.split(",")]


def _through_node(url: str, options: dict[str, Any], *, in_cluster: bool) -> Client:
    server: Client = OneServer.from_url(url, command_packer=Packer(), **options)
    if _greet(server).get(b"mode") == b"cluster":
        server.close()
        return redis.RedisCluster.from_url(url, require_full_coverage=False, **options)
    if in_cluster:
        raise UsageError("--redis names several servers, which is only for the nodes of a Redis Cluster")
    return server


def _greet(server: Client) -> dict[bytes, Any]:
    """What the server says of itself, unless it is too old."""
    try:
        reply = server.execute_command("HELLO", 2)
    except exceptions.ResponseError as error:
        if not str(error).startswith("unknown command"):
            raise
        reply = [b"version", b"5 or earlier"]
    facts = dict(zip(reply[::2], reply[1::2], strict=True))
    version = facts.get(b"version", b"").decode()
    if (major := re.match(r"\d+", version)) and int(major[0]) < OLDEST_REDIS:
        raise NewsfoldError(f"--redis names Redis {version}: newsfold needs Redis {OLDEST_REDIS} or later, or Valkey")
    return facts


def _through_sentinels(url: str, options: dict[str, Any]) -> Client:
    parts = urlsplit(url.replace("+sentinel", "", 1))
    login, at, hosts = parts.netloc.rpartition("@")
    name, _, database = parts.path.strip("/").partition("/")
    if not name:
        raise ValueError("no service name")
    given: dict[str, Any] = parse_url(parts._replace(netloc=f"{login}{at}primary", path=database).geturl())
    given["ssl"] = given.pop("connection_class", None) is not None
    del given["host"]
    of_sentinels = {key: value for key, value in given.items() if key.startswith("ssl")} | options
    of_sentinels |= {key: given.pop(f"sentinel_{key}", None) for key in ("username", "password")}
    addresses = [urlsplit(f"//{host}") for host in hosts.split(",")]
    sentinel: Client = redis.Sentinel
    group = sentinel([(a.hostname, a.port or SENTINEL_PORT) for a in addresses], sentinel_kwargs=of_sentinels)
    return group.master_for(name, **given, **options)


def primaries(client: Client) -> list[Client]:
    """One plain client for each server that holds data."""
    if not isinstance(client, redis.RedisCluster):
        return [client]

    def listed() -> list[Client]:
        return [client.get_redis_connection(node) for node in client.get_primaries()]

    with suppress(exceptions.ConnectionError, exceptions.TimeoutError):
        if all(server.info("replication").get("role", "master") == "master" for server in listed()):
            return listed()
    # A primary has died or stepped down. Only commands that are routed by key make the client look again by itself.
    client.nodes_manager.initialize()
    return listed()


@contextmanager
def plain_errors(url: str) -> Iterator[None]:
    """Turn redis-py's exceptions into one-line errors that hold no password."""
    login, _, address = url.partition("://")[2].rpartition("@")
    # After a "?" there is no telling on which side of the "@" the password lies.
    where = "Redis" if "?" in login else "Redis at " + address.partition("?")[0]
    try:
        yield
    except (exceptions.AuthenticationError, exceptions.NoPermissionError) as error:
        raise NewsfoldError(f"{where} refused the user in --redis: {error}") from None
    except exceptions.OutOfMemoryError:
        raise RedisFull(f"{where} is full: raise its maxmemory or shorten --retention") from None
    except PASSING_FAULTS as error:
        cause = type(error).__name__ if isinstance(error, redis.sentinel.MasterNotFoundError) else error
        raise RedisUnavailable(f"cannot reach {where}: {cause}") from None
    except exceptions.ResponseError as error:
        if not str(error).startswith(("BUSY ", "MISCONF", "NOREPLICAS", "UNBLOCKED")):
            raise
        raise RedisUnavailable(f"{where} takes no commands for now: {error}") from None
