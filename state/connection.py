"""Reaches one server, a Redis Cluster or a Sentinel group from a single URL."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import hiredis
import redis
from redis import exceptions
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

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
            return _through_sentinels(url, options)
        server: Client = redis.Redis.from_url(url, command_packer=Packer(), **options)
    except ValueError as error:
        raise UsageError(
            "--redis must be redis://HOST:PORT, rediss://HOST:PORT, unix://PATH or redis+sentinel://HOST:PORT/NAME"
        ) from error
    if b"cluster" not in server.execute_command("HELLO"):
        return server
    server.close()
    return redis.RedisCluster.from_url(url, require_full_coverage=False, **options)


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
    if isinstance(client, redis.RedisCluster):
        servers = [client.get_redis_connection(node) for node in client.get_primaries()]
        # After a planned failover the client lists the old primary too.
        return [server for server in servers if server.info("replication")["role"] == "master"]
    return [client]


def run_ids(client: Client) -> set[str]:
    """They change with a restart or a failover, even one so quick that no command fails."""
    return {str(server.info("server").get("run_id")) for server in primaries(client)}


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
