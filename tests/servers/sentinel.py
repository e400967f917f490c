"""A real Sentinel group: a primary, its replica and three Sentinels."""

from pathlib import Path

from tests.servers.process import HOST, Group, wait_until
from tests.servers.redis_server import RedisServer

SERVICE = "news"
SENTINELS = 3
QUORUM = 2
DOWN_AFTER_MILLISECONDS = 1500
FAILOVER_MILLISECONDS = 4000  # A split vote is taken again after twice this.


class _Watcher(RedisServer):
    def __init__(self, folder, binary, primary):
        super().__init__(folder, binary)
        self.configuration.write_text(
            f"bind {HOST}\n"
            f"port {self.port}\n"
            f"sentinel monitor {SERVICE} {HOST} {primary.port} {QUORUM}\n"
            f"sentinel down-after-milliseconds {SERVICE} {DOWN_AFTER_MILLISECONDS}\n"
            f"sentinel failover-timeout {SERVICE} {FAILOVER_MILLISECONDS}\n"
        )

    def command(self):
        return [*super().command(), "--sentinel"]

    def agrees(self, primary):
        view = self.client.sentinel_master(SERVICE)
        return view["port"] == primary.port and view["num-other-sentinels"] == SENTINELS - 1

    def sees_a_replica(self):
        return any(replica["flags"] == "slave" for replica in self.client.sentinel_slaves(SERVICE))


class Sentinel(Group):
    def __init__(self, folder, binary=None):
        self.primary, self.replica = (RedisServer(Path(folder) / name, binary) for name in "ab")
        self.sentinels = [_Watcher(Path(folder) / str(number), binary, self.primary) for number in range(SENTINELS)]
        self.servers = [*self.sentinels, self.primary, self.replica]
        self.url = f"redis+sentinel://{','.join(sentinel.address for sentinel in self.sentinels)}/{SERVICE}"

    def start(self):
        self.primary.start()
        self._start_replica()
        for sentinel in self.sentinels:
            sentinel.start()
        self._settle()
        return self

    def stop_replicating(self):
        """Writes from now on are lost at a `failover()` in the next few seconds. Sentinels shun a staler replica."""
        self.replica.await_replica(self.primary)
        self.replica.stop_replicating()

    def failover(self):
        self.kill_primary()
        self.heal()

    def kill_primary(self):
        """Returns once the Sentinels have promoted its replica. It stays dead until `heal`."""
        self.primary.kill()
        self.replica.resume_replicating()
        self.primary, self.replica = self.replica, self.primary
        wait_until(lambda: all(sentinel.agrees(self.primary) for sentinel in self.sentinels), "the failover")

    def heal(self):
        for sentinel in self.sentinels:
            if not sentinel.process:
                sentinel.start()
        if not self.replica.process:
            self._start_replica()
        self._settle()

    def _start_replica(self):
        self.replica.start().client.replicaof(HOST, self.primary.port)
        self.replica.await_replica(self.primary)

    def _settle(self):
        wait_until(
            lambda: all(sentinel.agrees(self.primary) and sentinel.sees_a_replica() for sentinel in self.sentinels),
            "the Sentinels to find each other and the replica",
        )
