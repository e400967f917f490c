import random

import pytest

from newsfold.consumers.pipeline.batch import Batch
from newsfold.consumers.pipeline.overlap import apply_overlapping
from tests.harness import START, Feed, as_articles
from tests.news import edited, feed

BATCH = 20


def with_repeats(seed):
    """Some articles come again soon after: as they were, edited, or with another's text."""
    rng, records = random.Random(seed), []
    for record in feed(300, seed):
        records.append(record)
        if rng.random() < 0.05:
            earlier = rng.choice(records[-2 * BATCH :])
            again = [earlier, edited(earlier, earlier["id"], rng), record | {"id": earlier["id"]}]
            records.append(rng.choice(again))
    return as_articles(records)


def prepared(store, articles):
    for at in range(0, len(articles), BATCH):
        some = articles[at : at + BATCH]
        yield store.pipeline.prepare(Batch(some, [START + at] * len(some), START + at))


def final(store, articles):
    results = store.results({article.id for article in articles})
    return {id: (r.cluster_id, r.role, r.shown_id, r.cluster_size) for id, r in results.items()}


@pytest.mark.parametrize("held", [False, True], ids=["sketches in Redis", "sketches held"])
@pytest.mark.parametrize("seed", range(5))
def test_overlapping_batches_end_as_if_applied_one_after_another(redis_url, seed, held):
    articles, plain, overlapped = with_repeats(seed), Feed(redis_url), Feed(redis_url)
    if held:
        overlapped.pipeline.matcher.hold_sketches()
    expected = [plain.pipeline.apply(batch) for batch in prepared(plain, articles)]
    outcomes = [outcome for _, outcome in apply_overlapping(overlapped.pipeline, prepared(overlapped, articles))]

    assert {"new", "updated"} <= {status for outcome in expected for status in outcome.statuses}
    assert outcomes == expected
    assert final(overlapped, articles) == final(plain, articles)
    assert overlapped.namespace.client.exists(overlapped.pipeline.shards[0] + "sketches") != held
