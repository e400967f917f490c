"""Topics and labels for a stream: each article is answered at once, or as soon as there is a model."""

from newsfold.consumers.enrich.published import PublishedModels
from newsfold.state.models.status import ModelStatus
from newsfold.state.models.waiting import Waiting
from newsfold.state.namespace import Namespace
from newsfold.stream.models.sample import Sample, SamplePage
from newsfold.stream.models.settings import ModelSettings
from newsfold.stream.models.unanswered import Unanswered
from newsfold.stream.results import Answers


class LiveAnswers:
    def __init__(self, namespace: Namespace, settings: ModelSettings, models: PublishedModels) -> None:
        self._namespace, self._settings, self._models = namespace, settings, models

    def answer(self, articles: Unanswered, status: ModelStatus, now: int) -> list[Answers]:
        answers = self._models.answer(articles, status)
        if not status.topic_model:
            Waiting(self._namespace, "topics").add(articles.packed(), now)
        if not status.classifier and (rows := [row for row, label in enumerate(articles.labels) if label is None]):
            Waiting(self._namespace, "labels").add(articles.take(rows).packed(), now)
        return answers

    def share(self, offered: int, status: ModelStatus) -> float:
        settings = self._settings
        return 1 if status.sampled < settings.sample_size else settings.sample_size / settings.topic_window

    def pages(self, sample: Sample, now: int) -> list[SamplePage]:
        return sample.pages(now)
