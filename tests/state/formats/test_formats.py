import msgspec
import pytest

from newsfold.state.connection import connect
from newsfold.state.layout import FORMAT, drop
from newsfold.state.namespace import Namespace
from newsfold.state.queries.topics import topics
from newsfold.state.verify.verify import findings
from tests.harness import Feed, Subscriber
from tests.state.formats.snapshot import FOLDER, load


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_stored_state_opens_whole_and_goes_on(store_url, number):
    kept, client = load(FOLDER / f"format-{number}.msgpack.xz"), connect(store_url)
    drop(Namespace(client, "kept"))
    for command in kept.commands:
        client.execute_command(*command)
    feed = Feed(store_url, "kept", copies_only=False)
    feed.now = kept.now
    assert findings(feed.namespace) == []
    results = msgspec.to_builtins(feed.results(kept.results))
    assert {id: {name: results[id][name] for name in then} for id, then in kept.results.items()} == kept.results
    assert topics(feed.namespace)
    assert set(kept.results) <= {result.id for result in Subscriber(feed).read()}
    assert set(feed.send(kept.records)) == {"unchanged"}

    full_reports = [record for record in kept.records if kept.results[record["id"]]["role"] != "border"]
    feed.send([record | {"id": record["id"] + " again", "label": None} for record in full_reports])
    after = feed.results([*kept.results, *(record["id"] + " again" for record in full_reports)])
    for record in full_reports:
        again = after[record["id"] + " again"]
        assert again.is_duplicate and again.label and again.topic_id
        assert record["id"] in kept.separated or again.cluster_id == kept.results[record["id"]]["cluster_id"]
    assert len({after[id].cluster_id for id in kept.separated}) == 2

    assert feed.expire(feed.now + 1) == len(after)
    assert findings(feed.namespace) == []
