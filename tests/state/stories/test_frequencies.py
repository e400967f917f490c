import numpy as np

from newsfold.state.namespace import Namespace
from newsfold.state.stories.frequencies import Frequencies
from newsfold.stream.articles.article import Article
from newsfold.stream.text.weights import PAGES, FrequencyTable
from tests.events import SEGMENTER, report

PROBE = SEGMENTER.read([Article("probe", "cocoa sugar tin")])


def batch(text, count):
    return SEGMENTER.read([Article("a", text)] * count), np.ones(count, bool)


def probe(frequencies):
    return frequencies.weigh(PROBE, np.zeros(1, bool)).data.tolist()


def probe_after(*batches):
    table = FrequencyTable()
    for one in batches:
        table.learn(*one)
    return table.weigh(PROBE).data.tolist()


def test_one_worker_weighs_as_if_there_were_no_redis(namespace):
    shared, alone = Frequencies(namespace), FrequencyTable()
    for size in (1, 7, 300, 1, 40, 500):
        terms, learn = SEGMENTER.read([report(size, n) for n in range(size)]), np.arange(size) % 5 != 1
        alone.learn(terms, learn)
        assert shared.weigh(terms, learn).data.tolist() == alone.weigh(terms).data.tolist()


def test_workers_add_up_and_a_restart_keeps_the_sum(namespace):
    cocoa, sugar = batch("cocoa", 100), batch("sugar", 300)
    first, second = Frequencies(namespace), Frequencies(namespace)
    probe(second)
    first.weigh(*cocoa)
    second.weigh(*sugar)
    assert probe(second) == probe(Frequencies(namespace)) == probe_after(cocoa, sugar)


def test_a_page_written_meanwhile_loses_neither_workers_counts(namespace):
    cocoa, sugar, tin = batch("cocoa", 100), batch("sugar", 300), batch("tin", 200)
    rivals = [Frequencies(namespace)]

    class Overtaken(Namespace):
        def run(self, *arguments):
            if rivals:
                rivals.pop().weigh(*sugar)
            return super().run(*arguments)

    slow = Frequencies(Overtaken(namespace.client, namespace.name))
    slow.weigh(*cocoa)
    slow.weigh(*tin)
    assert probe(Frequencies(namespace)) == probe_after(cocoa, sugar, tin)


def test_a_lone_article_moves_at_most_one_page(namespace):
    frequencies, written = Frequencies(namespace), []
    for _ in range(PAGES):
        frequencies.weigh(*batch("cocoa", 1))
        written.append(len(set(namespace.client.hkeys(namespace.key("frequencies"))) - {b"written_at"}))
    assert written == list(range(1, PAGES + 1))


def test_an_emptied_redis_is_filled_again(namespace):
    frequencies, sugar = Frequencies(namespace), batch("sugar", 300)
    frequencies.weigh(*batch("cocoa", 100))
    namespace.client.delete(namespace.key("frequencies"))
    frequencies.weigh(*sugar)
    assert probe(frequencies) == probe(Frequencies(namespace)) == probe_after(sugar)


def test_stored_counts_fade_rather_than_overflow(namespace):
    frequencies, wire = Frequencies(namespace), batch("cocoa", 30_000)
    for worker in (frequencies, Frequencies(namespace), frequencies):
        worker.weigh(*wire)
    cocoa = PROBE.spell(0, PROBE.counts.indices).index("cocoa")
    assert 0 < probe(Frequencies(namespace))[cocoa] < 0.01
