"""A real Redis Cluster of three primaries, each with a replica."""

from contextlib import suppress
from pathlib import Path

from redis.crc import REDIS_CLUSTER_HASH_SLOTS as SLOTS
from redis.crc import key_slot
from redis.exceptions import BusyLoadingError

from tests.servers.process import HOST, Group, free_port, wait_until
from tests.servers.redis_server import RedisServer

PRIMARIES = 3
FAILOVER_SECONDS, FAILOVER_TRIES = 7, 10  # Redis silently gives a planned failover up after 5 s.
MIGRATE_MILLISECONDS = 60_000


class RedisCluster(Group):
    """Fails over only when told to, so a busy machine causes no faults of its own."""

    def __init__(self, folder, binary=None):
        self._bus_ports = [free_port() for _ in range(2 * PRIMARIES)]
        options = {
            "cluster_enabled": "yes",
            "cluster_replica_no_failover": "yes",
            "cluster_allow_replica_migration": "no",
        }
        self.servers = [
            RedisServer(Path(folder) / str(number), binary, cluster_port=port, **options)
            for number, port in enumerate(self._bus_ports)
        ]
        self._pairs = list(zip(self.servers[:PRIMARIES], self.servers[PRIMARIES:], strict=True))
        self.url = self.servers[0].url
        self.url_of_all = "redis://" + ",".join(server.address for server in self.servers)

    def start(self):
        for epoch, server in enumerate(self.servers, 1):
            _cluster(server.start(), "SET-CONFIG-EPOCH", epoch)
        for number, (primary, _) in enumerate(self._pairs):
            _cluster(primary, "ADDSLOTSRANGE", number * SLOTS // PRIMARIES, (number + 1) * SLOTS // PRIMARIES - 1)
        for number, server in enumerate(self.servers):
            for other, bus_port in zip(self.servers[:number], self._bus_ports, strict=False):
                _cluster(server, "MEET", HOST, other.port, bus_port)
        for primary, replica in self._pairs:
            wait_until(lambda p=primary, r=replica: _name(p) in _cluster(r, "NODES"), "the nodes to meet")
            _cluster(replica, "REPLICATE", _name(primary))
        self._settle()
        return self

    @property
    def alive(self):
        return [server for server in self.servers if server.process and not server.is_frozen]

    @property
    def primaries(self):
        return [server for server in self.alive if server.is_primary]

    def primary_of(self, key):
        slot = key_slot(key.encode())
        [port] = [owner[1] for first, last, owner, *_ in _cluster(self.alive[0], "SLOTS") if first <= slot <= last]
        return next(server for server in self.servers if server.port == port)

    def replica_of(self, key):
        primary = self.primary_of(key)
        [pair] = [pair for pair in self._pairs if primary in pair]
        return next(server for server in pair if server is not primary)

    def stop_replicating(self, key):
        """Writes to the primary of `key` from now on are lost at `failover(key, kill=True)`."""
        self.replica_of(key).await_replica(self.primary_of(key))
        self.replica_of(key).stop_replicating()

    def failover(self, key, kill=False):
        """Promote the replica that holds `key`. Returns once the old primary is its replica."""
        if kill:
            self.kill_primary(key)
        else:
            self._promote(self.replica_of(key))
        self.heal()

    def kill_primary(self, key, by_itself=False, silently=False):
        """It stays dead until `heal`. Its replica takes over at once, or `by_itself` after Redis's own timeout.

        One that dies `silently` closes no connection, as when its machine is gone.
        """
        old, new = self.primary_of(key), self.replica_of(key)
        old.freeze() if silently else old.kill()
        new.resume_replicating()
        if by_itself:
            new.client.config_set("cluster-replica-no-failover", "no")
            wait_until(lambda: new.is_primary, "the replica's promotion")
            new.client.config_set("cluster-replica-no-failover", "yes")
        else:
            self._promote(new, "TAKEOVER")
        return old

    def heal(self):
        for server in self.servers:
            if server not in self.alive:
                server.restart(kill=True)
        wait_until(lambda: len(self.primaries) == PRIMARIES, "the old primary to step down")
        self._settle()

    def _promote(self, replica, *how):
        for _ in range(FAILOVER_TRIES):
            with suppress(TimeoutError):
                _cluster(replica, "FAILOVER", *how)
                return wait_until(lambda: replica.is_primary, "the replica's promotion", FAILOVER_SECONDS)
        raise TimeoutError("the replica never took over")

    def migrate(self, key, midway=None):
        """Move the slot of `key` to another primary, key by key. `midway` is called while both hold a part."""
        slot, source = key_slot(key.encode()), self.primary_of(key)
        target, bystander = (server for server in self.primaries if server is not source)
        _cluster(target, "SETSLOT", slot, "IMPORTING", _name(source))
        _cluster(source, "SETSLOT", slot, "MIGRATING", _name(target))
        while keys := _cluster(source, "GETKEYSINSLOT", slot, 1):
            source.client.migrate(HOST, target.port, keys, 0, MIGRATE_MILLISECONDS)
            if midway:
                midway()
                midway = None
        for server in (target, source, bystander):
            _cluster(server, "SETSLOT", slot, "NODE", _name(target))
        self._settle()

    def _settle(self):
        def owners(server):
            return [(first, last, owner[1]) for first, last, owner, *_ in _cluster(server, "SLOTS")]

        def all_agree():
            return all(
                b"cluster_state:ok" in _cluster(server, "INFO")
                and _cluster(server, "NODES").count(b"slave") == PRIMARIES
                and owners(server) == owners(self.servers[0])
                for server in self.servers
            )

        wait_until(all_agree, "the nodes to agree")
        for pair in self._pairs:
            replica, primary = sorted(pair, key=lambda server: server.is_primary)
            replica.await_replica(primary)


def _cluster(server, *arguments):
    def ask():
        with suppress(BusyLoadingError):  # A primary that has come back as a replica.
            return [server.client.execute_command("CLUSTER", *arguments)]

    return wait_until(ask, f"{server.address} to load its data")[0]


def _name(server):
    return _cluster(server, "MYID")
