"""Gives topics and labels to the articles that came before the first model."""

from newsfold.consumers.enrich.published import PublishedModels
from newsfold.state.graph.answers import store_answers
from newsfold.state.graph.read import read_records
from newsfold.state.models.status import ModelStatus
from newsfold.state.models.waiting import Model, Waiting
from newsfold.state.namespace import Namespace
from newsfold.stream.models.unanswered import Unanswered
from newsfold.stream.results import Answers

# The first label model may know one example. Its answers are revised whenever its examples double, up to this many.
GROWN_EXAMPLES = 1_000
COMMIT_MILLISECONDS = 600_000  # A batch waits from just before its commit. If that has not come by now, it never will.


class Backfill:
    """Repeating a step does no harm, so what it has done is remembered in this process alone."""

    def __init__(self, namespace: Namespace, models: PublishedModels) -> None:
        self._namespace, self._models = namespace, models
        self._examples = 0  # Of the model that labelled
        self._labelled: set[bytes] = set()  # these batches, which wait for a better one.

    def step(self, status: ModelStatus, now: int) -> None:
        if status.topic_model:
            topics = Waiting(self._namespace, "topics")
            topics.remove(self._answer(topics, "topics", topics.arrivals(), status, now))
        if status.classifier:
            self._label(Waiting(self._namespace, "labels"), status, now)

    def _label(self, waiting: Waiting, status: ModelStatus, now: int) -> None:
        grown = status.examples >= GROWN_EXAMPLES
        if grown or not self._examples <= status.examples < 2 * self._examples:
            self._examples, self._labelled = status.examples, set()
        if waiting.count() == len(self._labelled):
            return
        arrivals = waiting.arrivals()
        due = {name: arrived for name, arrived in arrivals.items() if name not in self._labelled}
        done = self._answer(waiting, "labels", due, status, now)
        self._labelled = (self._labelled & arrivals.keys()).union(done)
        if grown:
            waiting.remove(done)

    def _answer(
        self, waiting: Waiting, model: Model, due: dict[bytes, float], status: ModelStatus, now: int
    ) -> list[bytes]:
        """Returns the batches that are done with."""
        return [
            name
            for name, arrived in due.items()
            if not (packed := waiting.batch(name))
            or self._store(Unanswered.unpacked(packed), model, status, now)
            or now - arrived > COMMIT_MILLISECONDS
        ]

    def _store(self, articles: Unanswered, model: Model, status: ModelStatus, now: int) -> bool:
        """False if none of the articles is stored."""
        records = read_records(self._namespace, articles.ids, titles=False)
        refs = dict(zip(articles.ids, articles.refs, strict=True))
        stored = {id: record.content for id, record in records.items() if record.content.ref == refs[id]}
        if not stored:
            return False
        answers = {}
        for id, new in zip(articles.ids, self._models.answer(articles, status), strict=True):
            if old := stored.get(id):
                if model == "topics":
                    answers[id] = Answers(None, old.topic or new.topic_id, old.guess, old.confidence)
                elif old.label is None:
                    answers[id] = Answers(None, old.topic, new.label, new.label_confidence)
        store_answers(self._namespace, answers, now, refs)
        return True
