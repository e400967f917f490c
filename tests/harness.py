"""The production pipeline on a real server, driven by hand."""

import uuid

import msgspec

import newsfold
from newsfold.consumers.jobs.expiry import Expiry
from newsfold.consumers.pipeline.batch import Batch, Special
from newsfold.consumers.pipeline.settings import Recipe
from newsfold.state.embedded import embedded_server
from newsfold.state.outbox.outbox import Outbox
from newsfold.state.partitions import Partitions
from newsfold.state.queries.results import current_results
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.settings import InputSettings

START = 1_800_000_000_000


def recipe(**settings):
    """A recipe from flat settings. It finds copies only, unless told otherwise."""
    return Recipe(**{"copies_only": True} | settings)


def as_articles(records):
    decoder = Decoder(InputSettings())
    return [decoder.decode(msgspec.json.encode(record), str(n)) for n, record in enumerate(records)]


class Feed:
    """A fresh namespace. `now` is its clock, in milliseconds."""

    def __init__(self, url, name=None, **settings):
        self.index = newsfold.open(redis=url, namespace=name or uuid.uuid4().hex, **{"copies_only": True} | settings)
        with self.index.pipeline() as self.pipeline:
            self.namespace = self.pipeline.namespace
        self.now = START

    def apply(self, articles, special=None, **more):
        self.now += 1
        kinds = dict.fromkeys(range(len(articles)), special) if special else {}
        batch = Batch(articles, [self.now] * len(articles), self.now, kinds, **more)
        return self.pipeline.apply(self.pipeline.prepare(batch)).statuses

    def send(self, records, batch_size=500):
        """Returns each record's status."""
        articles = as_articles(records)
        return [s for at in range(0, len(articles), batch_size) for s in self.apply(articles[at : at + batch_size])]

    def delete(self, ids, special=Special.TOMBSTONE):
        return self.apply([Article(id) for id in ids], special)

    def expire(self, before):
        expiry = Expiry(self.pipeline)
        while expiry.step(before, self.now):
            pass
        return expiry.expired

    def results(self, ids):
        return {result.id: result for result in current_results(self.namespace, list(ids))}


class Subscriber:
    """Keeps what a reader of the output topics would know."""

    def __init__(self, feed):
        partitions = Partitions(feed.namespace, feed.pipeline.shards)
        partitions.begin("input", "id", {0: 0})
        partitions.claim(["input/0"])
        self.feed, self.latest, self.events, self.corrections = feed, {}, [], []

    def read(self):
        outbox, results = Outbox(self.feed.namespace), []
        while (outgoing := outbox.take()).entries:
            results += outgoing.results
            self.events += outgoing.events
            self.corrections += outgoing.corrections
            outbox.finish(outgoing)
        for result in results:
            assert result.version >= self.latest.get(result.id, result).version
            self.latest[result.id] = result
        return results


def cluster(articles, batch_size=500, **settings):
    """Each article's final result, by id."""
    with embedded_server() as url:
        feed = Feed(url, **settings)
        feed.send(articles, batch_size)
        return feed.results(article.id for article in as_articles(articles))
