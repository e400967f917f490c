"""Short runs of the fault benchmark."""

from tests.consumers.service.storm import storm
from tests.servers.kafka_broker import KafkaCluster
from tests.servers.redis_cluster import RedisCluster
from tests.servers.sentinel import Sentinel


def assert_survives(folder, kafka, store, kinds):
    report = storm(folder, kafka, store, kinds, tell=print)
    assert not report["wrong"]
    assert list(report["faults"]) == kinds
    assert all(report["sent"][kind] for kind in ("articles", "updates", "tombstones", "corrections"))


def test_one_server_and_three_brokers_of_which_one_stays_dead(tmp_path, own_redis):
    with KafkaCluster(tmp_path / "kafka") as kafka:
        assert_survives(tmp_path, kafka, own_redis, ["dead_broker", "killed_worker", "rollback", "emptied_redis"])


def test_a_cluster_under_migrations_and_primaries_that_stay_dead(tmp_path, kafka):
    kinds = ["own_migration", "shard_migration", "dead_shard_primary", "dead_own_primary", "stopped_worker"]
    with RedisCluster(tmp_path / "cluster") as cluster:
        assert_survives(tmp_path, kafka, cluster, kinds)


def test_a_sentinel_group_whose_primary_stays_dead(tmp_path, kafka):
    with Sentinel(tmp_path / "sentinel") as sentinel:
        assert_survives(tmp_path, kafka, sentinel, ["dead_primary"])
