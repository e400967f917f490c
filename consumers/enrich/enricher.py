"""The one place that drives stories, topics and labels: for each batch, in the background, and at a file's end."""

import threading
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfold.consumers.enrich.backfill import Backfill
from newsfold.consumers.enrich.final import FinalAnswers
from newsfold.consumers.enrich.live import LiveAnswers
from newsfold.consumers.enrich.needs import Need, unmet_needs, written_needs
from newsfold.consumers.enrich.published import PublishedModels
from newsfold.consumers.enrich.sampling import draw_sample
from newsfold.consumers.jobs.models import ModelJob
from newsfold.consumers.jobs.trainer import Training
from newsfold.consumers.pipeline.admit import Admission
from newsfold.consumers.pipeline.batch import Enriched, Prepared
from newsfold.consumers.pipeline.settings import Recipe
from newsfold.consumers.stories.stories import Stories
from newsfold.state.graph.commit import Links
from newsfold.state.models.status import ModelStatus, model_status
from newsfold.state.namespace import Namespace
from newsfold.stream.articles.article import Article
from newsfold.stream.models.bags import pack, trimmed
from newsfold.stream.models.sample import Lesson, SamplePage
from newsfold.stream.models.unanswered import Unanswered
from newsfold.stream.results import Answers
from newsfold.stream.text.words import Terms

MERGE_EVERY = 50_000  # Articles of a whole input, so that its early stories merge before they leave the window.


class Enricher:
    def __init__(self, namespace: Namespace, recipe: Recipe, *, whole_input: bool = False) -> None:
        """With `whole_input`, topics and labels are left to `finish`."""
        self._namespace, self._settings = namespace, recipe.models
        self._stories = Stories(namespace, recipe.words, recipe.stories)
        self._models = PublishedModels(namespace)
        self._answers = (FinalAnswers if whole_input else LiveAnswers)(namespace, recipe.models, self._models)
        self._job, self._backfill = ModelJob(namespace, recipe.models), Backfill(namespace, self._models)
        self._training = threading.Lock()
        self._unmerged = 0  # Articles given a story since the last pass on this thread.

    def read(self, articles: Sequence[Article]) -> Terms:
        """Needs no Redis."""
        return self._stories.read(articles)

    def enrich(self, prepared: Prepared, admission: Admission, links: list[Links]) -> Enriched:
        """Fill in the language, topic and guessed label of the admitted contents."""
        terms, batch = prepared.terms, prepared.batch
        if terms is None:
            return Enriched()
        if isinstance(self._answers, FinalAnswers):
            if self._unmerged >= MERGE_EVERY:
                self._merge_now(batch.now)
            if unmet := unmet_needs(self._namespace, prepared, admission):
                self._resume(terms, batch.articles, unmet, batch.now)
        if not (needs := written_needs(admission, links)):
            return Enriched()
        answers, lesson = self.answer(terms, batch.articles, needs, batch.now)
        contents = {id: write.after for id, write in admission.writes.items() if write.after}
        for content, need, answer in zip(contents.values(), needs, answers, strict=True):
            content.language = answer.language
            if need.fresh or not content.topic:
                content.topic = answer.topic_id
            if content.label is None:
                content.guess, content.confidence = answer.label, answer.label_confidence
        return Enriched({id: answer.story_id or "" for id, answer in zip(contents, answers, strict=True)}, lesson)

    def answer(
        self, terms: Terms, articles: Sequence[Article], needs: Sequence[Need], now: int
    ) -> tuple[list[Answers], bytes]:
        """An answer for each need, and the lesson to commit with the batch, empty if there is none."""
        terms, counted = _count(terms, articles, needs)
        status = model_status(self._namespace)
        answers = self._answers.answer(counted, status, now)
        for answer, language in zip(answers, terms.languages, strict=True):
            answer.language = language

        pages = []
        if fresh := [place for place, need in enumerate(needs) if need.fresh]:
            new, arrivals = _rows(terms, fresh), [articles[needs[place].row] for place in fresh]
            originals = np.array([not needs[place].copy for place in fresh])
            stories, vectors = self._stories.assign(new, arrivals, originals, now)
            self._unmerged += len(fresh)
            for place, story in zip(fresh, stories, strict=True):
                answers[place].story_id = story
            pages = self._sample(new, vectors, [article.id for article in arrivals], originals, status, now)

        taught = counted.take([place for place, need in enumerate(needs) if need.teach])
        if not taught.ids and not pages:
            return answers, b""
        labels = [label or "" for label in taught.labels]
        return answers, msgspec.msgpack.encode(Lesson(labels, pack(taught.counts), pages))

    def finish(self, now: int) -> Iterator[tuple[Unanswered, list[Answers]]]:
        """Merge the stories of a whole input, and give its articles' topics and labels."""
        assert isinstance(self._answers, FinalAnswers)
        self._merge_now(now)
        return self._answers.finish(now)

    def train(self, now: int) -> Training | None:
        """A turn of the model job, if this worker holds its lease. None if nothing was published."""
        with self._training:
            training = self._job.step(now)
            status = model_status(self._namespace)
            self._models.refresh(status)
            if self._job.is_ours:
                self._backfill.step(status, now)
            return training

    def merge_stories(self, now: int) -> int:
        """A turn of the story job, if this worker holds its lease. Returns how many stories it merged away."""
        return self._stories.merge(now)

    def catch_up(self, now: int) -> None:
        """Do what the two jobs have due, now. No batch may be under way."""
        self.train(now)
        if self._unmerged:
            self._merge_now(now)

    def _merge_now(self, now: int) -> None:
        self._stories.finish(now)
        self._unmerged = 0

    def release(self) -> None:
        """Let another worker take the jobs at once."""
        self._job.release()
        self._stories.release()

    def _resume(self, terms: Terms, articles: Sequence[Article], needs: Sequence[Need], now: int) -> None:
        """Have `finish` answer for articles that an interrupted run stored. They have their stories already."""
        terms, counted = _count(terms, articles, needs)
        status, originals = model_status(self._namespace), np.array([not need.copy for need in needs])
        self._answers.answer(counted, status, now)
        self._sample(terms, self._stories.weigh(terms), counted.ids, originals, status, now)

    def _sample(
        self,
        terms: Terms,
        vectors: csr_array,
        ids: list[str],
        originals: NDArray[np.bool_],
        status: ModelStatus,
        now: int,
    ) -> list[SamplePage]:
        offered = np.flatnonzero(originals & (np.diff(terms.counts.indptr) > 0))
        share = self._answers.share(len(offered), status)
        sample = draw_sample(terms, vectors, ids, offered, share, self._settings.topics or 0)
        return self._answers.pages(sample, now) if sample else []


def _count(terms: Terms, articles: Sequence[Article], needs: Sequence[Need]) -> tuple[Terms, Unanswered]:
    terms, ids = _rows(terms, [need.row for need in needs]), [articles[need.row].id for need in needs]
    return terms, Unanswered(ids, [need.ref for need in needs], [need.label for need in needs], trimmed(terms.counts))


def _rows(terms: Terms, rows: list[int]) -> Terms:
    """Most batches need every row, and no copy."""
    return terms if rows == list(range(terms.counts.shape[0])) else terms.take(rows)
