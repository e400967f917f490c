import itertools
import random

import msgspec
import pytest

from newsfold.state.queries import paths
from tests.harness import Feed
from tests.stream.copies.reports import FERRY, ORCHARD, REPORTS

NOTICE = {"title": "Corvane sets payout", "text": "Qtly div 12 cts vs 12 cts prior, pay April 15, record March 20"}


def article(id, report=FERRY, **fields):
    return {"id": id, "title": report[0], "text": report[1]} | fields


@pytest.fixture
def feed(redis_url):
    return Feed(redis_url)


def test_check_gives_the_verdict_the_size_and_the_first_publisher(feed):
    feed.send([article("a", source="Courier", published_at="2020-05-09")])
    feed.send([article("b", source="Wire", published_at="2020-05-08"), article("c", ORCHARD)])
    matches = feed.index.check(article("asked")).matches
    assert {(m.id, m.title, m.relation, m.cluster_size, m.original_id, m.first_source) for m in matches} == {
        (id, FERRY[0], "copy", 2, "b", "Wire") for id in "ab"
    }
    assert (matches[0].evidence.strength, matches[0].evidence.hours_apart) == (1, None)


def test_check_reports_the_same_text_even_when_it_is_other_news(feed):
    feed.send([NOTICE | {"id": "a", "published_at": "2020-05-09"}])
    [undated] = feed.index.check(NOTICE).matches
    [later] = feed.index.check(NOTICE | {"published_at": "2020-08-09"}).matches
    assert (undated.id, undated.relation, later.id, later.relation) == ("a", "copy", "a", "apart")
    assert "another day" in later.evidence.reason


def test_explain_answers_alike_whichever_is_named_first(feed):
    chance = random.Random(0)
    records = [
        {"id": str(n), "title": chance.choice([title, ""]), "text": text[: chance.choice([110, 300, 900])] + footer}
        for n, ((title, text), footer) in enumerate(itertools.product(REPORTS[:2] * 3, ["", f" {REPORTS[3][1]}"]))
    ]
    feed.send(records)
    kinds = set()
    for a, b in itertools.combinations([record["id"] for record in records], 2):
        one, other = feed.index.explain(a, b), feed.index.explain(b, a)
        assert (one.reason, one.same_cluster) == (other.reason, other.same_cluster)
        assert one.path == [step.reversed() for step in reversed(other.path)]
        assert one.comparison == (other.comparison and other.comparison.reversed())
        assert (one.path[0] if one.path else one.comparison).first_id == a
        assert one.same_cluster or one.comparison.relation == "apart"
        kinds.add(one.same_cluster)
    assert kinds == {True, False}


def test_explain_gives_an_editor_s_word_as_the_reason(feed):
    feed.send([article("a"), article("b"), article("c", ORCHARD)])
    feed.index.separate("a", "b")
    feed.index.join("a", "c")
    apart, joined = feed.index.explain("a", "b"), feed.index.explain("c", "a")
    assert (apart.reason, joined.reason) == ("an editor separated them", "an editor joined them")
    assert b"same report" not in msgspec.json.encode(apart)


def test_explain_compares_directly_when_a_path_is_far_to_seek(feed, monkeypatch):
    feed.send([article(str(n)) for n in range(300)])
    monkeypatch.setattr(paths, "MOST_VISITED", 5)
    why = feed.index.explain("100", "299")
    assert (why.same_cluster, why.path, why.comparison.relation) == (True, [], "copy")
