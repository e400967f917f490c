from benchmarks import faults
from tests.news import feed
from tests.servers.kafka_broker import KafkaBroker
from tests.servers.redis_cluster import RedisCluster
from tests.servers.sentinel import Sentinel


def test_one_server_under_each_kind_of_process_fault(tmp_path, own_redis):
    kinds = ["killed_worker", "stopped_worker", "broker_restart", "redis_rollback"]
    with KafkaBroker(tmp_path / "kafka") as broker:
        report = faults.run(tmp_path, broker, own_redis, feed(4000), kinds)
    assert faults.passes(report), report


def test_a_cluster_under_failovers_and_migrations(tmp_path, kafka):
    kinds = ["graph_failover", "shard_failover", "graph_migration", "shard_migration"]
    with RedisCluster(tmp_path / "cluster") as cluster:
        report = faults.run(tmp_path, kafka, cluster, feed(3000), kinds)
    assert faults.passes(report), report


def test_a_sentinel_failover(tmp_path, kafka):
    with Sentinel(tmp_path / "sentinel") as sentinel:
        report = faults.run(tmp_path, kafka, sentinel, feed(1000), ["sentinel_failover"])
    assert faults.passes(report), report
