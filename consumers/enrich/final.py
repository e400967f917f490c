"""Topics and labels for a file: the models train on all of it, and only then answer, its first articles too."""

from collections.abc import Iterator

import numpy as np

from newsfold.consumers.enrich.published import PublishedModels, given_labels
from newsfold.consumers.files.spool import Spool
from newsfold.consumers.jobs.models import ModelJob
from newsfold.consumers.jobs.trainer import LESSON_BYTES
from newsfold.state.models.status import ModelStatus, model_status
from newsfold.state.namespace import Namespace
from newsfold.stream.models.bags import WORD_BYTES, pack
from newsfold.stream.models.sample import Sample, SamplePage
from newsfold.stream.models.settings import ModelSettings
from newsfold.stream.models.unanswered import Unanswered
from newsfold.stream.results import Answers


class FinalAnswers:
    def __init__(self, namespace: Namespace, settings: ModelSettings, models: PublishedModels) -> None:
        self._namespace, self._settings, self._models = namespace, settings, models
        self._job = ModelJob(namespace, settings)
        self._spool = Spool[bytes](bytes, "word counts")
        self._pages: list[SamplePage] = []  # The share falls as the input grows, so these grow as its logarithm.
        self._offered = self._lesson_bytes = 0

    def answer(self, articles: Unanswered, status: ModelStatus, now: int) -> list[Answers]:
        if self._lesson_bytes >= LESSON_BYTES:  # Or Redis would hold every labelled article until the end.
            self._job.catch_up(now)
            self._lesson_bytes = 0
        labelled = [label is not None for label in articles.labels]
        self._lesson_bytes += WORD_BYTES * int(np.diff(articles.counts.indptr) @ labelled)
        self._spool.add(articles.packed())
        return given_labels(articles.labels)

    def share(self, offered: int, status: ModelStatus) -> float:
        """Of this many more articles, the share that may still end among the lowest ranks of the whole input."""
        self._offered += offered
        return self._settings.sample_size / max(self._offered, 1)

    def pages(self, sample: Sample, now: int) -> list[SamplePage]:
        self._pages.append(SamplePage(now, sample.ids, pack(sample.counts), sample.words, sample.languages))
        return []

    def finish(self, now: int) -> Iterator[tuple[Unanswered, list[Answers]]]:
        """Train and publish, then answer for every article. A later answer for an id wins."""
        if self._spool:
            status = self._train(now)
            for articles in map(Unanswered.unpacked, self._spool):
                yield articles, self._models.answer(articles, status)

    def _train(self, now: int) -> ModelStatus:
        pages, self._pages = self._pages, []
        if pages:
            pages = Sample.of(pages, self._settings.sample_size).pages(pages[0].arrived)
        self._job.run_now(now, pages)
        return model_status(self._namespace)
