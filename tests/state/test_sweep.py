import uuid

import newsfold
from newsfold.state.index import sweep
from newsfold.state.verify.verify import findings
from tests.news import feed


def test_a_sweep_takes_out_what_a_shard_failed_to_and_nothing_else(store_url, monkeypatch):
    monkeypatch.setattr(sweep, "BUCKETS_AT_ONCE", 100)
    with newsfold.open(redis=store_url, namespace=uuid.uuid4().hex, copies_only=True) as index:
        index.add(records := feed(300))
        with index.pipeline() as pipeline:
            namespace, shards = pipeline.namespace, pipeline.shards
        with monkeypatch.context() as patch:
            patch.setattr("newsfold.state.index.buckets.Buckets.leave", lambda *_: None)
            index.delete(record["id"] for record in records[:100])
        assert findings(namespace)

        sweeper = sweep.Sweep(namespace, shards, pipeline.similarity.depth)
        assert not sweeper.step()
        sweep.request_sweep(namespace)
        while sweeper.step():
            pass
        assert not findings(namespace)
        again = index.add(record | {"id": f"again {record['id']}"} for record in records[100:])
        assert all(result.is_duplicate for result in again)
