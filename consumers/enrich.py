"""Gives each article its story, topic and label, and writes down what the models can learn from it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.state.models.frequencies import Frequencies
from newsfold.state.models.lessons import admit_label
from newsfold.state.models.snapshots import Follower
from newsfold.state.models.status import ModelStatus, model_status
from newsfold.state.models.stories import Stories
from newsfold.state.namespace import Namespace
from newsfold.stream.articles.article import Article
from newsfold.stream.models import arrays
from newsfold.stream.models.bags import Counts, pack, trimmed
from newsfold.stream.models.labels import Classifier
from newsfold.stream.models.sample import Lesson, Sample, lots
from newsfold.stream.models.settings import MAX_LABELS, ModelSettings
from newsfold.stream.models.story_settings import StorySettings
from newsfold.stream.models.topics import Topics
from newsfold.stream.results import Answers
from newsfold.stream.text.settings import WordSettings
from newsfold.stream.text.words import Segmenter, Terms

KEYWORD_WEIGHT = 0.12  # Words that weigh this much in a sampled article are spelled, to name topics with:
KEYWORDS = 1_500  # this many a batch, and one more for each topic asked for.


class Need(NamedTuple):
    row: int  # Into the batch's terms and articles.
    fresh: bool  # Its text is new, so it needs a story.
    copy: bool  # A copy of an earlier article, which has taught the same words already.
    teach: bool  # Its label has not been learned for it yet.


class Collector(Protocol):
    """Takes the sample in place of the lessons, and answers topics and labels itself later."""

    def share(self, offered: int) -> float: ...

    def collect(self, sample: Sample, now: int) -> None: ...


class Enricher:
    def __init__(
        self, namespace: Namespace, words: WordSettings, stories: StorySettings, models: ModelSettings
    ) -> None:
        self.namespace, self.models = namespace, models
        self.collector: Collector | None = None
        self._segmenter = Segmenter(words)
        self._frequencies = Frequencies(namespace)
        self._stories = Stories(namespace, stories)
        self._topics = Follower(namespace, "topic_model", partial(arrays.load, kind=Topics))
        self._classifier = Follower(namespace, "classifier", partial(arrays.load, kind=Classifier))
        self._admitted: set[str] = set()

    def read(self, articles: Sequence[Article]) -> Terms:
        """Needs no Redis."""
        return self._segmenter.read(articles)

    def refusal(self, article: Article) -> str | None:
        """Why the article cannot be taken, if its label is one too many. Otherwise its label has a place now."""
        if article.label is None or article.label in self._admitted:
            return None
        admitted = self._admitted = admit_label(self.namespace, article.label)
        return None if article.label in admitted else f"its label is new, and the limit of {MAX_LABELS} is reached"

    def answer(
        self, terms: Terms, articles: Sequence[Article], needs: Sequence[Need], now: int
    ) -> tuple[list[Answers], bytes]:
        """An answer for each need, and the lesson to append to `lessons` with the batch, empty if there is none."""
        if not needs:
            return [], b""
        rows, fresh, copy, teach = (np.array(column) for column in zip(*needs, strict=True))
        status, counts = model_status(self.namespace), trimmed(_rows(terms, rows).counts)
        labels = [articles[row].label for row in rows.tolist()]
        answers = [Answers(None, None, label, None if label is None else 1.0) for label in labels]
        if not self.collector:
            answers = self.classify(counts, labels, status)

        pages = []
        if fresh.any():
            new, learn = _rows(terms, rows[fresh]), ~copy[fresh]
            arrivals = [articles[row] for row in rows[fresh].tolist()]
            vectors = self._frequencies.weigh(new, learn)
            stories = self._stories.assign(new, vectors, arrivals, learn, now)
            for place, story in zip(np.flatnonzero(fresh).tolist(), stories, strict=True):
                answers[place].story_id = story
            sample = self._sample(new, vectors, arrivals, learn, status)
            if self.collector:
                self.collector.collect(sample, now)
            else:
                pages = sample.pages(now)

        taught = {place: label for place, label in enumerate(labels) if teach[place] and label is not None}
        if not taught and not pages:
            return answers, b""
        lesson = Lesson(list(taught.values()), pack(counts[np.fromiter(taught, np.intp)]), pages)
        return answers, msgspec.msgpack.encode(lesson)

    def classify(self, counts: Counts, labels: Sequence[str | None], status: ModelStatus) -> list[Answers]:
        """Topics and labels by the newest snapshots. An article that has a label keeps it."""
        model = self._topics.current(status)
        topics = model.assign(counts) if model else [None] * len(labels)
        answers = [
            Answers(None, t, label, None if label is None else 1.0) for t, label in zip(topics, labels, strict=True)
        ]
        unlabelled = [place for place, label in enumerate(labels) if label is None]
        if unlabelled and (classifier := self._classifier.current(status)):
            for place, label, chance in zip(unlabelled, *classifier.predict(counts[np.array(unlabelled)]), strict=True):
                answers[place].label, answers[place].label_confidence = label, chance
        return answers

    def refresh(self) -> None:
        """Load newer snapshots from a background thread, so that no batch has to."""
        status = model_status(self.namespace)
        self._topics.current(status)
        self._classifier.current(status)
        if not status.labels:  # Redis may have been emptied.
            self._admitted = set()

    def _sample(
        self, terms: Terms, vectors: csr_array, articles: list[Article], learn: NDArray[np.bool_], status: ModelStatus
    ) -> Sample:
        offered = np.flatnonzero(learn & (np.diff(terms.counts.indptr) > 0))
        if self.collector:
            share = self.collector.share(len(offered))
        else:
            share = (
                1 if status.sampled < self.models.sample_size else self.models.sample_size / self.models.topic_window
            )
        drawn = np.zeros(len(articles), np.bool_)
        drawn[offered] = lots([articles[row].id for row in offered.tolist()]) <= share
        words = _keywords(terms, vectors, drawn, KEYWORDS + (self.models.topics or 0))
        rows = np.flatnonzero(drawn)
        return Sample([articles[row].id for row in rows.tolist()], trimmed(terms.counts[rows]), words)


def _keywords(terms: Terms, vectors: csr_array, rows: NDArray[np.bool_], limit: int) -> dict[int, str]:
    """The spelling of the words that stand out in the most of these rows. A bare number names nothing."""
    entries = np.flatnonzero(rows.repeat(np.diff(vectors.indptr)) & (vectors.data >= KEYWORD_WEIGHT))
    features, first, uses = np.unique(vectors.indices[entries], return_index=True, return_counts=True)
    best = np.lexsort((-vectors.data[entries[first]], -uses))[:limit]
    words = zip(features[best].tolist(), terms.spell_entries(entries[first[best]]), strict=True)
    return {feature: word for feature, word in words if not word.isdigit()}


def _rows(terms: Terms, rows: NDArray[np.intp]) -> Terms:
    """Most batches need every row, and no copy."""
    return terms if np.array_equal(rows, np.arange(terms.counts.shape[0])) else terms.take(rows)
