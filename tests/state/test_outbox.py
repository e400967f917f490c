from datetime import timedelta

import pytest

from newsfold.state.outbox import outbox as outboxes
from newsfold.state.outbox.outbox import Outbox
from newsfold.state.outbox.outdated import requeue_outdated
from tests.harness import Subscriber
from tests.plane import Plane, point


@pytest.fixture
def plane(store_url):
    return Plane(store_url)


def test_any_worker_drains_an_abandoned_entry(plane, monkeypatch):
    subscriber = Subscriber(plane)
    plane.send([point("a", 0)])
    assert Outbox(plane.namespace).take().results
    assert subscriber.read() == []
    monkeypatch.setattr(outboxes, "ABANDONED_AFTER", timedelta(0))
    assert [(result.id, result.status) for result in subscriber.read()] == [("a", "new")]
    assert subscriber.read() == []


@pytest.mark.parametrize(
    ("overtake", "status"),
    [
        (lambda plane: plane.send([point("bridge", 0.9), point("b", 1.8), point("c", 1.9)]), "moved"),
        (lambda plane: plane.delete(["a"]), "deleted"),
    ],
)
def test_a_result_that_was_overtaken_on_its_way_is_sent_again(plane, overtake, status):
    subscriber, slow_worker = Subscriber(plane), Outbox(plane.namespace)
    plane.send([point("b", 1.8), point("a", 0)])
    outgoing = slow_worker.take()
    overtake(plane)
    assert not slow_worker.overtaken(outgoing)
    subscriber.read()
    assert slow_worker.overtaken(outgoing)
    requeue_outdated(plane.namespace, outgoing.results)
    assert slow_worker.finish(outgoing)
    [again] = [result for result in subscriber.read() if result.id == "a"]
    assert (again.status, again.cluster_id) == (status, plane.results("a")["a"].cluster_id)
    assert again.version > outgoing.results[1].version


def test_nothing_is_queued_where_no_service_has_run(plane):
    plane.send([point("a", 0)])
    assert not plane.namespace.client.exists(plane.namespace.key("outbox"))
