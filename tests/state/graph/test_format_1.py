"""The first release's state, saved after each script of a merge, a split and an update, with what it then came to."""

import lzma
from pathlib import Path

import msgspec
import pytest

from newsfold.state.connection import connect
from newsfold.state.layout import drop
from newsfold.state.namespace import Namespace
from newsfold.state.outbox.outbox import Outbox
from newsfold.state.queries.results import current_results
from newsfold.state.verify.verify import findings

SAVED = Path(__file__).with_name("unfinished-format-1.msgpack.xz")
CHANGES = msgspec.msgpack.decode(lzma.decompress(SAVED.read_bytes()))


@pytest.mark.parametrize("change", CHANGES, ids=["merge", "split", "update"])
def test_work_that_it_left_half_done_is_finished_and_published(redis_url, change):
    namespace = Namespace(connect(redis_url), "unfinished")
    assert len(change["states"]) > 1
    for commands in change["states"]:
        for command in commands:
            namespace.client.execute_command(*command)
        assert sorted({result.id for result in Outbox(namespace).take().results}) == change["told"]
        results = msgspec.to_builtins(current_results(namespace, list(change["results"]), versions=False))
        assert results == [result | {"language": None} for result in change["results"].values()]
        assert findings(namespace) == []
        drop(namespace)
