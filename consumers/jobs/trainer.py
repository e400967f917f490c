"""Turns lessons into a label model, and the sample into topics, and publishes them."""

import logging
import time
from collections.abc import Sequence

import msgspec

from newsfold.state.models.lessons import sample_pages, waiting_lessons
from newsfold.state.models.snapshots import Publication, publish
from newsfold.state.models.status import download
from newsfold.state.namespace import Namespace
from newsfold.stream.models import arrays
from newsfold.stream.models.bags import unpack
from newsfold.stream.models.labels import Checkpoint, Learner
from newsfold.stream.models.recenter import recenter
from newsfold.stream.models.sample import Lesson, Sample, SamplePage
from newsfold.stream.models.settings import MAX_LABELS, ModelSettings
from newsfold.stream.models.topics import Topics

log = logging.getLogger(__name__)

MAX_LESSONS = 1_000  # Learned at once,
LESSON_BYTES = 16 << 20  # within about this many bytes.


class Training(msgspec.Struct):
    """What a turn of the model job did."""

    published_at: int
    labels_learned: int = 0  # Examples, in this turn.
    labels_not_learned: int = 0  # Examples of labels past the limit, in this turn.
    examples: int | None = None  # Examples ever, if this turn learned any.
    accuracy: float | None = None  # Test-then-train, if this turn learned any.
    label_bytes: int = 0  # Published for labels.
    recenter_seconds: float | None = None  # None if it did not re-center.
    topics: int | None = None
    drift: float | None = None  # The share of sampled articles whose topic id changed. None for the first topics.


class Trainer:
    """Every method takes the lease's token, and raises `LeaseLost` if its work cannot be published."""

    def __init__(self, namespace: Namespace, settings: ModelSettings) -> None:
        self._namespace, self._settings = namespace, settings
        self._saved: tuple[str, Learner] | None = None  # Only ever a learner that equals its published version.

    def learn(self, token: int, checkpoint: str, training: Training) -> bool:
        """Learn some waiting lessons, going on from this version. False if none was waiting."""
        waiting = waiting_lessons(self._namespace, MAX_LESSONS, LESSON_BYTES)
        if not waiting:
            return False
        ids = list(waiting)
        lessons = [msgspec.msgpack.decode(waiting.pop(name), type=Lesson) for name in ids]
        pages = _packed([page for lesson in lessons for page in lesson.pages])
        publication = Publication(checkpoint, {"published_at": training.published_at}, pages=pages, lessons=ids)
        labels = [label for lesson in lessons for label in lesson.labels]
        if not labels:
            self._publish(token, publication)
            return True
        learner = self._take_learner(checkpoint)
        before = learner.examples
        counts = unpack([lesson.labelled for lesson in lessons])
        lessons.clear()  # Learning is where a worker's memory peaks.
        learner.learn(counts, labels)
        del counts
        if skipped := len(labels) - (learner.examples - before):
            training.labels_not_learned += skipped
            log.warning("%s articles were not learned from, as their labels are past the first %s", skipped, MAX_LABELS)
        publication.snapshots["checkpoint"] = arrays.dump(learner.checkpoint())
        publication.snapshots["classifier"] = arrays.dump(learner.classifier())
        publication.facts |= {"examples": learner.examples, "labels": learner.labels, "accuracy": learner.accuracy}
        self._saved = self._publish(token, publication), learner
        training.labels_learned += learner.examples - before
        training.examples, training.accuracy = learner.examples, learner.accuracy
        training.label_bytes = sum(map(len, publication.snapshots.values()))
        return True

    def add_to_sample(self, token: int, checkpoint: str, pages: Sequence[SamplePage]) -> None:
        self._publish(token, Publication(checkpoint, pages=_packed(pages)))

    def recenter(self, token: int, checkpoint: str, training: Training) -> None:
        """Does nothing if the sample is empty."""
        started = time.perf_counter()
        pages = [msgspec.msgpack.decode(page, type=SamplePage) for page in sample_pages(self._namespace)]
        if not pages:
            return
        basis, sample = sum(len(page.ids) for page in pages), Sample.of(pages)
        pages.clear()
        _, saved = download(self._namespace, "topic_model")
        topics, summaries, drift = recenter(sample, arrays.load(saved, Topics) if saved else None, self._settings)
        facts: dict[str, object] = {
            "published_at": training.published_at,
            "recentered_at": training.published_at,
            "topics": len(summaries),
            "drift": drift,
            "settings": msgspec.json.encode(self._settings).decode(),
            "basis": basis,
            "changes": 0,
        }
        publication = Publication(checkpoint, facts)
        publication.snapshots = {"topic_model": arrays.dump(topics), "summaries": arrays.dump(summaries)}
        self._publish(token, publication)
        training.recenter_seconds = time.perf_counter() - started
        training.topics, training.drift = len(summaries), drift

    def forget(self) -> None:
        """Free the learner's memory."""
        self._saved = None

    def _take_learner(self, checkpoint: str) -> Learner:
        saved, self._saved = self._saved, None
        if saved and saved[0] == checkpoint:
            return saved[1]
        _, data = download(self._namespace, "checkpoint")
        return Learner(arrays.load(data, Checkpoint) if data else None)

    def _publish(self, token: int, publication: Publication) -> str:
        return publish(self._namespace, token, publication, self._settings.sample_size).get("checkpoint", "")


def _packed(pages: Sequence[SamplePage]) -> list[tuple[int, int, bytes]]:
    return [(page.arrived, len(page.ids), msgspec.msgpack.encode(page)) for page in pages]
