"""The faults that a running service must survive."""

import os
import signal
import time

from newsfold.state.connection import primaries
from newsfold.state.layout import existing_layout
from newsfold.state.queries.usage import MEGABYTE, memory
from tests.servers.process import wait_until

MAX_MEMORY = 150
PAST_SESSION_SECONDS = 12  # Longer than a worker's session, and than a broker's.

OF_WORKERS = ["killed_worker", "stopped_worker", "rebalance"]
OF_KAFKA = ["restarted_broker", "dead_broker", "stopped_broker"]
OF_ANY_STORE = ["full_redis", "past_max_memory"]
OF_STORE = {
    "single": ["rollback", "emptied_redis"],
    "cluster": [
        "planned_failover",
        "dead_own_primary",
        "silent_primary",
        "dead_shard_primary",
        "own_migration",
        "shard_migration",
    ],
    "sentinel": ["sentinel_failover", "dead_primary", "dead_sentinel"],
}


class Faults:
    """Each calls `work.begin()`, which returns with articles in flight, and may call `work.go_on()` to send more.

    A server that dies stays dead, through later faults too, until another of its kind is to be struck.
    """

    def __init__(self, site, service, kafka, store, rng, hurried):
        """If `hurried`, a Redis replica is told to take over, and does not wait for the cluster's own timeout."""
        self.site, self.service, self.kafka, self.store = site, service, kafka, store
        self.rng, self.hurried = rng, hurried

    def killed_worker(self, work):
        work.begin()
        os.kill(self.rng.choice(self.service.workers()), signal.SIGKILL)

    def stopped_worker(self, work):
        work.begin()
        os.kill(worker := self.rng.choice(self.service.workers()), signal.SIGSTOP)
        time.sleep(PAST_SESSION_SECONDS)
        os.kill(worker, signal.SIGCONT)

    def rebalance(self, work):
        another = self.site.service().start()
        work.begin()
        another.stop()

    def restarted_broker(self, work):
        self._broker(work).restart(kill=True)

    def dead_broker(self, work):
        self._broker(work).kill()

    def stopped_broker(self, work):
        (broker := self._broker(work)).freeze()
        try:
            work.go_on()
            time.sleep(PAST_SESSION_SECONDS)
        finally:
            broker.thaw()

    def full_redis(self, work):
        servers = primaries(self.site.namespace.client)
        work.begin()
        for server in servers:
            server.config_set("maxmemory", 1)
        work.go_on()
        wait_until(lambda: "is full" in self.service.get("/readyz")[1], "the pause")
        for server in servers:
            server.config_set("maxmemory", 0)

    def past_max_memory(self, work):
        client = self.site.namespace.client
        work.begin()
        client.setrange("ballast", MAX_MEMORY * MEGABYTE - memory(self.site.namespace).used // 2, b"x")
        wait_until(lambda: "--max-memory" in self.service.get("/readyz")[1], "the pause")
        client.delete("ballast")

    def rollback(self, work):
        self.store.save()
        work.begin(lossy=True)
        self.store.restart(kill=True)

    def emptied_redis(self, work):
        work.begin(lossy=True)
        self.store.kill()
        (self.store.folder / "dump.rdb").unlink(missing_ok=True)
        self.store.start()

    def planned_failover(self, work):
        self.store.heal()
        work.begin()
        self.store.failover(self.site.namespace.prefix)

    def dead_own_primary(self, work):
        self._kill_primary(self.site.namespace.prefix, work)

    def dead_shard_primary(self, work):
        self._kill_primary(self._shard(), work)

    def silent_primary(self, work):
        self._kill_primary(self.rng.choice([self.site.namespace.prefix, self._shard()]), work, silently=True)

    def own_migration(self, work):
        self._migrate(self.site.namespace.prefix, work)

    def shard_migration(self, work):
        self._migrate(self._shard(), work)

    def sentinel_failover(self, work):
        self.dead_primary(work)
        self.store.heal()

    def dead_primary(self, work):
        self.store.heal()
        self.store.stop_replicating()
        work.begin(lossy=True)
        self.store.kill_primary()

    def dead_sentinel(self, work):
        self.store.heal()
        work.begin()
        self.rng.choice(self.store.sentinels).kill()

    def _broker(self, work):
        self.kafka.heal()
        work.begin()
        return self.rng.choice(self.kafka.servers)

    def _kill_primary(self, key, work, silently=False):
        self.store.heal()
        self.store.stop_replicating(key)
        work.begin(lossy=True)
        self.store.kill_primary(key, by_itself=not self.hurried, silently=silently)

    def _migrate(self, key, work):
        self.store.heal()
        work.begin()
        self.store.migrate(key, midway=lambda: time.sleep(1))

    def _shard(self):
        return self.rng.choice(existing_layout(self.site.namespace).shards)
