import copy

import numpy as np

from newsfold.state.stories.frequencies import SHORTEST_ROUND, Frequencies
from newsfold.stream.text.weights import FULL, PAGE_WIDTH, PAGES

COCOA, SUGAR, TIN = WORDS = np.int32([5, 7 * PAGE_WIDTH, PAGES * PAGE_WIDTH - 1])


def worker(namespace, client=None):
    return Frequencies(client or namespace.client, namespace.prefix, "test", FULL)


def learn(frequencies, word, articles):
    frequencies.count(np.full(articles, word), articles)
    frequencies.share_due()


def shares(frequencies):
    return frequencies.table.shares(WORDS).astype(float).round(3).tolist()


def test_workers_add_up_and_a_restart_keeps_the_sum(namespace):
    first, second = worker(namespace), worker(namespace)
    assert shares(second) == [0, 0, 0]
    learn(first, COCOA, 1000)
    learn(second, SUGAR, 3000)
    assert shares(second) == shares(worker(namespace)) == [0.25, 0.75, 0]


def test_a_page_written_meanwhile_loses_neither_workers_counts(namespace):
    rivals, overtaken = [worker(namespace)], copy.copy(namespace.client)

    def evalsha(*arguments):
        if rivals:
            learn(rivals.pop(), SUGAR, 3000)
        return namespace.client.evalsha(*arguments)

    overtaken.evalsha = evalsha
    slow = worker(namespace, overtaken)
    learn(slow, COCOA, 1000)
    learn(slow, TIN, 1000)
    slow.share_all()
    assert shares(worker(namespace)) == [0.2, 0.6, 0.2]


def test_a_few_articles_move_one_page(namespace):
    frequencies, written = worker(namespace), []
    for _ in range(PAGES):
        learn(frequencies, COCOA, SHORTEST_ROUND // PAGES)
        written.append(len(set(namespace.client.hkeys(namespace.key("frequencies:test"))) - {b"written_at"}))
    assert written == list(range(1, PAGES + 1))


def test_an_emptied_redis_is_filled_again(namespace):
    frequencies = worker(namespace)
    learn(frequencies, COCOA, 1000)
    namespace.client.delete(namespace.key("frequencies:test"))
    learn(frequencies, SUGAR, 3000)
    frequencies.share_all()
    assert shares(frequencies) == shares(worker(namespace)) == [0, 1, 0]


def test_stored_counts_fade_rather_than_overflow(namespace):
    frequencies = worker(namespace)
    for one in (frequencies, worker(namespace), frequencies):
        learn(one, COCOA, 29_000)
    assert shares(worker(namespace)) == [1, 0, 0]
