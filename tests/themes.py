"""Made-up articles on numbered themes, and a worker that feeds them to the models."""

import itertools
import string

import numpy as np

from newsfold.consumers.enrich.enricher import Enricher
from newsfold.consumers.enrich.needs import Need
from newsfold.consumers.pipeline.recorded import ensure_namespace
from newsfold.consumers.pipeline.settings import Recipe
from newsfold.stream.articles.article import Article
from newsfold.stream.models.bags import pack, trimmed
from newsfold.stream.models.sample import Sample, SamplePage
from newsfold.stream.models.settings import ModelSettings
from newsfold.stream.text.settings import WordSettings
from newsfold.stream.text.words import Segmenter

WORDS = ["".join(letters) + "ko" for letters in itertools.product(string.ascii_lowercase, repeat=3)]
COMMON, OWN = 400, 40


def theme_words(theme):
    return WORDS[COMMON + theme * OWN :][:OWN]


def articles(themes, seed=0, labelled=False, own_words=20):
    """An article on each of `themes`, in which other words outnumber the theme's own."""
    random, made = np.random.default_rng(seed), []
    for number, theme in enumerate(themes):
        words = [*random.choice(theme_words(theme), own_words), *random.choice(WORDS[:COMMON], 30)]
        made.append(Article(f"{theme}-{seed}-{number}", text=" ".join(words), label=f"L{theme}" if labelled else None))
    return made


def mixed(count, themes, seed=0, **options):
    return articles(np.random.default_rng(seed).choice(themes, count).tolist(), seed, **options)


def theme_of(name):
    return int(name.partition("-")[0])


def counts_of(made):
    return trimmed(Segmenter(WordSettings()).read(made).counts)


def sample_of(made):
    return Sample.of([SamplePage(0, [article.id for article in made], pack(counts_of(made)), {})])


class Feeder:
    """Stands where the pipeline does: asks for answers, and appends the lesson."""

    def __init__(self, namespace, whole_input=False, **settings):
        self.namespace, self.settings = namespace, ModelSettings(**settings)
        ensure_namespace(namespace, Recipe())
        self.enricher = Enricher(namespace, Recipe(**settings), whole_input=whole_input)

    def feed(self, made, now=1, fresh=True, copy=False, teach=True):
        self.terms = self.enricher.read(made)
        needs = [
            Need(row, "", article.label, fresh, copy, teach and article.label is not None)
            for row, article in enumerate(made)
        ]
        answers, lesson = self.enricher.answer(self.terms, made, needs, now)
        if lesson:
            self.namespace.client.xadd(self.namespace.key("lessons"), {"data": lesson})
        return answers
