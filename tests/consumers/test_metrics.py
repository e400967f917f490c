import os
import subprocess
import sys

from prometheus_client.parser import text_string_to_metric_families

from newsfold.consumers import metrics
from tests.servers import programs


def worker(folder, code):
    """Run `code` in a process of its own, and return its id."""
    environment = os.environ | {"PROMETHEUS_MULTIPROC_DIR": str(folder)}
    with subprocess.Popen(
        [sys.executable, "-c", f"from newsfold.consumers.metrics import *\n{code}"], env=environment
    ) as process:
        assert process.wait() == 0
    return process.pid


def values(folder):
    return {
        (sample.name.removeprefix("newsfold_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(metrics.exposition(folder).decode())
        for sample in family.samples
    }


def test_workers_values_combine(tmp_path):
    code = "ARTICLES['new'].inc({0}); CONSUMER_LAG.set({0}); STORED_ARTICLES.set({0}); PAUSED['redis_full'].set({1})"
    first = worker(tmp_path, code.format(30, 1))
    worker(tmp_path, code.format(12, 0))
    worker(tmp_path, "")
    keys = [("articles_total", "new"), ("consumer_lag",), ("stored_articles",), ("paused", "redis_full")]
    assert [values(tmp_path)[key] for key in keys] == [42, 42, 12, 1]
    metrics.forget_worker(first, tmp_path)
    assert [values(tmp_path)[key] for key in keys] == [42, 12, 12, 0]
    assert values(tmp_path)["rejects_total", "malformed"] == 0
    assert ("label_accuracy",) not in values(tmp_path)


def test_a_batch_of_latencies_equals_single_observations(tmp_path):
    delays = [0, 0.005, 0.0078125, 1, 1, 59, 7200, 100_000]
    (batch := tmp_path / "batch").mkdir()
    (single := tmp_path / "single").mkdir()
    worker(batch, f"observe_latencies({delays}); observe_latencies([]); observe_latencies([-3])")
    worker(single, f"for delay in {[*delays, 0]}: LATENCY.observe(delay)")
    assert values(batch) == values(single)
    assert values(batch)["latency_seconds_count",] == 9


def test_the_catalogue_is_what_is_exported_and_promtool_finds_no_fault(tmp_path):
    worker(tmp_path, "for gauge in [*globals().values(), *MODEL_TIME.values()]: type(gauge) is Gauge and gauge.set(1)")
    text = metrics.exposition(tmp_path)
    assert {line.split()[2] for line in text.decode().splitlines() if line.startswith("# HELP")} == {
        entry.name for entry in metrics.CATALOGUE
    }
    subprocess.run([programs.promtool(), "check", "metrics"], input=text, check=True)
