"""Topics and labels by the models that were last published."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from newsfold.state.models.snapshots import Follower
from newsfold.state.models.status import ModelStatus
from newsfold.state.namespace import Namespace
from newsfold.stream.models import arrays
from newsfold.stream.models.labels import Classifier
from newsfold.stream.models.topics import Topics
from newsfold.stream.models.unanswered import Unanswered
from newsfold.stream.results import Answers


class PublishedModels:
    def __init__(self, namespace: Namespace) -> None:
        self._topics = Follower(namespace, "topic_model", partial(arrays.load, kind=Topics))
        self._classifier = Follower(namespace, "classifier", partial(arrays.load, kind=Classifier))

    def answer(self, articles: Unanswered, status: ModelStatus) -> list[Answers]:
        """An article that has a label keeps it."""
        answers = given_labels(articles.labels)
        if topics := self._topics.current(status):
            for answer, topic in zip(answers, topics.assign(articles.counts), strict=True):
                answer.topic_id = topic
        unlabelled = [row for row, label in enumerate(articles.labels) if label is None]
        if unlabelled and (classifier := self._classifier.current(status)):
            counts = articles.counts if len(unlabelled) == len(answers) else articles.counts[np.array(unlabelled)]
            for row, label, chance in zip(unlabelled, *classifier.predict(counts), strict=True):
                answers[row].label, answers[row].label_confidence = label, chance
        return answers

    def refresh(self, status: ModelStatus) -> None:
        """Load newer models from a background thread, so that no batch has to."""
        self._topics.current(status)
        self._classifier.current(status)


def given_labels(labels: Sequence[str | None]) -> list[Answers]:
    return [Answers(None, None, label, None if label is None else 1.0) for label in labels]
