"""Stories in feeds of several languages and sources."""

import random
import string
from collections import Counter

import numpy as np
import pytest

import newsfold
from newsfold.stream.articles.article import Article
from tests.events import NOW, Worker, partition, report
from tests.harness import as_articles

BACKGROUND = [report(event) for event in range(1000, 1400)]


def word(seed, letters=8):
    return "".join(random.Random(seed).choices(string.ascii_lowercase, k=letters))


def words(name, count, letters=8):
    return [word(f"{name} {number}", letters) for number in range(count)]


def in_small_language(event, number=0):
    """Mostly the short words that any text of its language has."""
    draw = random.Random(f"{event} {number}")
    grammar = [one for letters in (2, 3, 4, 5) for one in words(f"grammar {letters}", 32 >> letters, letters)]
    text = draw.choices(grammar, k=40) + draw.sample(words(event, 24), 18)
    draw.shuffle(text)
    return Article(f"small-{event}-{number}", "", " ".join(text), NOW, language="kl")


def from_source(article, source):
    article.source, article.language, article.published_at = source, "en", NOW
    return article


def busy_feed():
    return [from_source(report(event), f"outlet {event % 7}") for event in range(1000, 1400)]


@pytest.mark.parametrize("size", [1, 40])
def test_a_small_languages_common_words_join_nothing_after_its_first_dozen_articles(namespace, size):
    worker, events = Worker(namespace), [*range(30), *range(20, 30)]
    worker.assign(*BACKGROUND)
    articles = [in_small_language(event, number) for number, event in enumerate(events)]
    found = [story for at in range(0, len(articles), size) for story in worker.assign(*articles[at : at + size])]
    assert partition(found[15:]) == partition(events[15:])


def test_a_small_languages_common_words_name_no_topic():
    small = [in_small_language(number % 2, number) for number in range(40)]
    large = [report(number % 3, number) for number in range(400)]
    records = [{"id": a.id, "title": a.title, "text": a.text, "language": a.language or "en"} for a in large + small]
    with newsfold.open(topics=5) as index:
        results = [result for some in index.cluster_batches([as_articles(records)]) for result in some]
        terms = {topic.topic_id: topic.top_terms for topic in index.topics()}
    for topic in {result.topic_id for result in results[-40:]}:
        assert terms[topic]
        assert set(terms[topic]) <= {*words(0, 24), *words(1, 24)}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Пожарные потушили склады в Екатеринбурге", "Пожарным удалось потушить складские помещения Екатеринбурга"),
        ("Helsingin raitiovaunut pysähtyivät lumimyrskyssä", "Lumimyrsky pysäytti raitiovaunuja Helsingissä"),
        ("佀廣洋霸凌風波", "傳佀廣洋涉霸凌"),
    ],
)
def test_inflections_and_unknown_names_match(namespace, first, second):
    assert partition(Worker(namespace).assign(Article("a", first), Article("b", second), report(1))) == [0, 0, 2]


def test_a_sites_name_in_its_headlines_joins_nothing_and_parts_nothing(namespace):
    own = [Article(f"tag{n}", f"{word(n)} - Latest Tagged Pages - Evening Lantern") for n in range(40)]
    told = [Article(id, " ".join(words("event", 5)) + end) for id, end in [("a", ""), ("b", " - Evening Lantern")]]
    sourced = [from_source(article, "lantern") for article in (*own, told[1])]
    found = Worker(namespace).assign(*busy_feed(), from_source(told[0], "outlet 1"), *sourced)
    assert len(set(found[-41:-1])) == 40
    assert found[-1] == found[-42]


@pytest.mark.parametrize("count", [8, 50])
def test_a_body_that_one_source_repeats_joins_nothing(namespace, count):
    body = " ".join(words("subscribe", 60))
    own = [from_source(Article(f"own{n}", " ".join(words(n, 6)), body), "lantern") for n in range(count)]
    assert len(set(Worker(namespace).assign(*busy_feed(), *own)[-count:])) == count


def test_a_burst_of_one_sources_quotes_is_no_story(namespace):
    quote = "{} lamb auction: prices firm at {}.50 to {}.25 crowns, receipts 1,{}00 head, dealers said, top {}.75"
    quotes = [from_source(Article(f"q{n}", quote.format(word(n), n, n + 1, n % 9, n + 2)), "wire") for n in range(12)]
    found = Worker(namespace).assign(*(from_source(article, "wire") for article in busy_feed()), *quotes)
    assert max(Counter(found[-12:]).values()) == 1


@pytest.mark.parametrize("sources", [1, 3, 30])
def test_an_event_that_fills_a_young_feed_is_no_furniture(namespace, sources):
    articles = [from_source(report(1, number), f"outlet {number % sources}") for number in range(60)]
    assert max(Counter(Worker(namespace).assign(*articles)).values()) >= 57


def test_a_batch_that_is_tried_again_counts_no_word_twice(namespace):
    stories, batch = Worker(namespace).stories, [report(event) for event in range(20)]
    terms, learn = stories.read(batch), np.ones(len(batch), bool)
    untaught, once = stories.weigh(terms), stories.assign(terms, batch, learn, NOW)[1]
    stories.assign(terms.take(range(5)), batch[:5], learn[:5], NOW)
    assert untaught.data.tolist() != once.data.tolist() == stories.assign(terms, batch, learn, NOW)[1].data.tolist()


def test_articles_without_a_source_have_no_furniture(namespace):
    unsourced = [from_source(report(1, number), "") for number in range(30)]
    assert max(Counter(Worker(namespace).assign(*busy_feed(), *unsourced)[-30:]).values()) >= 28


def test_a_paywall_notice_on_some_of_a_sources_articles_joins_nothing(namespace):
    notice = " ".join(words("locked", 60))
    locked = [from_source(Article(f"locked{n}", " ".join(words(n, 4)), notice), "lantern") for n in range(15)]
    free = [from_source(report(event), "lantern") for event in range(40)]
    assert len(set(Worker(namespace).assign(*busy_feed()[:80], *free, *locked)[-15:])) == 15
