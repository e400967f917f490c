import itertools
import random
import re

import numpy as np
import pytest
from sklearn.cluster import DBSCAN

from newsfold.consumers.corrections.copies import separate
from newsfold.consumers.corrections.making import undo
from newsfold.state.graph import commit as committing
from newsfold.state.scripts import Script
from newsfold.stream.copies.relations import Relation
from tests.harness import Subscriber
from tests.plane import Plane, point, relation


def true_edges(points):
    pairs = itertools.permutations(points.values(), 2)
    return {(a["id"], b["id"]) for a, b in pairs if relation(a["text"], b["text"])[0] == Relation.COPY}


def assert_equals_batch_dbscan(results, edges, min_pts):
    ids = list(results)
    if not ids:
        return
    distances = np.array([[0 if a == b else 1 if (a, b) in edges else 2 for b in ids] for a in ids])
    batch = DBSCAN(eps=1, min_samples=min_pts, metric="precomputed").fit(distances)
    cores = {ids[i]: batch.labels_[i] for i in batch.core_sample_indices_}
    assert {id for id in ids if results[id].role == "core"} == set(cores)
    pairings = {(label, results[id].cluster_id) for id, label in cores.items()}
    assert len(pairings) == len(set(cores.values())) == len({results[id].cluster_id for id in cores})
    for id, label in zip(ids, batch.labels_, strict=True):
        if id not in cores and label >= 0:
            assert results[id].role == "border"
            assert results[id].cluster_id in {results[core].cluster_id for core in cores if (id, core) in edges}
        elif label < 0 and any(a == id for a, _ in edges):
            assert (results[id].role, results[id].cluster_size) == ("noise", 1)


def scattered(rng, id, flashes=0.0):
    facts = {"source": rng.choice(["", "a", "b", "c"]), "published_at": rng.choice([None, 10**9 + rng.randrange(9)])}
    return point(id, round(rng.uniform(0, 7), 2), round(rng.uniform(0, 3), 2), rng.random() < flashes, **facts)


@pytest.mark.parametrize("min_pts", [2, 3, 4, 6])
def test_inserts_in_any_batches_equal_batch_dbscan(store_url, min_pts):
    for seed in range(4):
        rng, plane = random.Random(seed), Plane(store_url, min_pts=min_pts)
        points = {f"p{n}": scattered(rng, f"p{n}") for n in range(9 * min_pts + 5)}
        plane.send(points.values(), batch_size=rng.choice([1, 5, 100]))
        assert_equals_batch_dbscan(plane.results(points), true_edges(points), min_pts)
        plane.assert_sound()


def take_step(rng, plane, points, arrived):
    """A batch of inserts, updates or deletes, or an expiry, which is returned as True."""
    action, some = rng.random(), rng.sample(sorted(points), min(len(points), rng.randint(1, 4)))
    if action < 0.2:
        plane.delete(some)
        for id in some:
            del points[id]
    elif action < 0.27 and points:
        before = sorted(arrived[id] for id in points)[len(points) // 8]
        due = [id for id in points if arrived[id] <= before]
        assert plane.expire(before) == len(due)
        for id in due:
            del points[id]
        return True
    elif action < 0.35:
        points |= {id: points[id] | {"source": rng.choice("xyz"), "published_at": 10**9 - plane.now % 7} for id in some}
        plane.send([points[id] for id in some])
    else:
        batch = [scattered(rng, f"p{rng.randrange(70)}", flashes=0.15) for _ in range(rng.randint(1, 6))]
        plane.send(batch)
        points |= {record["id"]: record for record in batch}
        arrived |= {record["id"]: plane.now for record in batch}
    return False


def cut_scripts_short(monkeypatch, budget):
    """Work is then stored and resumed at all the points where a large change could leave it."""
    short = Script()
    short._source, count = re.subn(rb"(?<=local BUDGET = )\d+", b"%d" % budget, committing.COMMIT._source)
    assert count == 1
    monkeypatch.setattr(committing, "COMMIT", short)


@pytest.mark.parametrize(("min_pts", "budget"), [(2, None), (3, None), (5, None), (2, 1), (3, 30)])
def test_every_step_of_inserts_updates_deletes_and_expiry_equals_batch_dbscan(store_url, min_pts, budget, monkeypatch):
    if budget:
        cut_scripts_short(monkeypatch, budget)
    rng, plane = random.Random(min_pts), Plane(store_url, min_pts=min_pts, shards=2)
    subscriber, points, arrived = Subscriber(plane), {}, {}
    for _ in range(90):
        expired = take_step(rng, plane, points, arrived)
        results, edges = plane.results(points), plane.copy_edges(points)
        assert edges <= true_edges(points)
        assert_equals_batch_dbscan(results, edges, min_pts)
        plane.assert_sound()
        news = subscriber.read()
        if expired:
            assert news == []
            subscriber.latest |= results
        for id, result in results.items():
            told = subscriber.latest[id]
            assert (told.cluster_id, told.is_duplicate) == (result.cluster_id, result.is_duplicate)


@pytest.mark.parametrize("min_pts", [2, 4])
def test_separations_hold_through_every_step(store_url, min_pts):
    rng, plane = random.Random(7), Plane(store_url, min_pts=min_pts)
    points, arrived, separated = {}, {}, set()
    for _ in range(60):
        if take_step(rng, plane, points, arrived):
            separated = {pair for pair in separated if set(pair) <= set(points)}
        if (edges := sorted(true_edges(points))) and rng.random() < 0.3:
            separated.add(pair := tuple(sorted(rng.choice(edges))))
            separate(plane.namespace, *pair, plane.now)
        if separated and rng.random() < 0.1:
            separated.remove(pair := rng.choice(sorted(separated)))
            undo(plane.namespace, "separate", list(pair), plane.now)
        results = plane.results(points)
        assert all(results[a].cluster_id != results[b].cluster_id for a, b in separated if {a, b} <= set(points))
        plane.assert_sound()
