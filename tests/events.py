"""Made-up reports of made-up events, for tests of stories."""

import random

import numpy as np

from newsfold.consumers.stories.stories import Stories
from newsfold.stream.articles.article import Article
from newsfold.stream.stories.settings import StorySettings
from newsfold.stream.stories.steps import DAY
from newsfold.stream.text.settings import WordSettings
from newsfold.stream.text.words import Segmenter

NOW = 20_000 * DAY
SEGMENTER = Segmenter(WordSettings())


def report(event, number=0, published_at=None):
    """Each report holds most of its event's own words, then some words that any report may hold."""
    draw = random.Random(f"{event} {number}")
    # Words that differ in their last letter alone collide in runs, if at all.
    own = [f"e{event}w{word}x" for word in draw.sample(range(24), 18)]
    stock = [f"stock{word}" for word in draw.sample(range(400), 30)]
    return Article(f"{event}-{number}", " ".join(own[:6]), " ".join(own + stock), published_at)


class Worker:
    def __init__(self, namespace, **settings):
        self.stories = Stories(namespace, WordSettings(), StorySettings(**{"story_window": 5000} | settings))

    def assign(self, *articles, learn=True, now=NOW):
        return self.stories.assign(self.stories.read(articles), articles, np.full(len(articles), learn), now)[0]


def partition(labels):
    """The groups that labels make, whatever they are called."""
    return [labels.index(label) for label in labels]


def telling(id, *parts, run=10, **fields):
    """A record made of runs of words, each named by a letter, in an order of its own."""
    words = [f"{part}{word}x" for part in parts for word in range(run)]
    random.Random(id).shuffle(words)
    return {"id": id, "text": " ".join(words), "language": "en", **fields}


def converging(name=""):
    """Two reports of one event that share too little to meet, then later ones that draw their stories together."""
    first, second = [name + part for part in "abc"], [name + part for part in "def"]
    told = {"first": first, "second": second}
    told |= {f"first{n}": [*first, second[0]] for n in range(6)} | {f"second{n}": [*second, first[0]] for n in range(3)}
    return [telling(name + id, *parts, run=3) for id, parts in told.items()]
