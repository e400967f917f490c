import numpy as np
import pytest

from newsfold.stream.articles.article import Article
from newsfold.stream.models import arrays
from newsfold.stream.models.bags import MAX_WORDS
from newsfold.stream.models.labels import Checkpoint, Classifier, Learner
from newsfold.stream.models.rehearsal import KEPT
from newsfold.stream.models.settings import MAX_LABELS
from tests.themes import WORDS, articles, counts_of, mixed


def teach(learner, made, batch=100):
    counts = counts_of(made)
    for start in range(0, len(made), batch):
        learner.learn(counts[start : start + batch], [article.label for article in made[start : start + batch]])
    return learner


def examine(learner, made):
    labels, chances = arrays.load(arrays.dump(learner.classifier()), Classifier).predict(counts_of(made))
    return np.array(labels) == [article.label for article in made], np.array(chances)


@pytest.mark.parametrize("noise", [0, 0.25, 0.5])
def test_confidence_and_running_accuracy_match_the_true_accuracy(noise):
    made, random = mixed(3000, range(4), labelled=True), np.random.default_rng(1)
    for article in made:
        if random.random() < noise:
            article.label = f"L{random.integers(4)}"

    learner = teach(Learner(), made[:2000])
    right, chances = examine(learner, made[2000:])

    assert right.mean() > 1 - 0.75 * noise - 0.1
    assert chances.mean() == pytest.approx(right.mean(), abs=0.05)
    assert learner.accuracy == pytest.approx(right.mean(), abs=0.06)
    assert chances.max() < 1


def test_a_new_label_is_learned_beside_old_ones():
    learner = teach(Learner(), mixed(1000, [0, 1], labelled=True))
    teach(learner, articles([2] * 10, labelled=True))
    assert examine(learner, mixed(90, [0, 1, 2], seed=5, labelled=True))[0].mean() > 0.95


def test_examples_sorted_by_label_teach_nearly_as_well():
    made, tests = (mixed(2000, range(5), seed, labelled=True, own_words=2) for seed in (0, 1))
    shuffled = examine(teach(Learner(), made), tests)[0].mean()
    in_runs = examine(teach(Learner(), sorted(made, key=lambda article: article.label)), tests)[0].mean()
    assert in_runs > shuffled - 0.05 > 0.8


def test_a_checkpoint_goes_on_as_the_learner_would():
    made = mixed(400, range(3), labelled=True, own_words=2)
    learner = teach(Learner(), made[:200])
    restored = Learner(arrays.load(arrays.dump(learner.checkpoint()), Checkpoint))

    (right, chances), (same, also) = (examine(teach(one, made[200:300]), made[300:]) for one in (learner, restored))

    assert restored.examples == 300
    assert right.tolist() == same.tolist()
    assert chances == pytest.approx(also, abs=0.002)


def test_size_is_bounded_whatever_comes():
    made = [Article("", text=" ".join(WORDS[n * 5 :][:5]), label=f"L{n % 300}") for n in range(3000)]
    learner = teach(Learner(), [Article("", text=" ".join(WORDS), label="L0"), *made], batch=1000)

    saved = learner.checkpoint()

    assert len(saved.names) == MAX_LABELS
    assert saved.examples == 1 + 10 * MAX_LABELS
    assert len(saved.rehearsal.labels) <= KEPT
    assert saved.articles.values.sum() <= MAX_WORDS + 5 * 10 * MAX_LABELS


def test_one_label_and_no_words_still_give_an_answer():
    learner = teach(Learner(), [Article("a", text="the", label="only")])
    assert learner.classifier().predict(counts_of([Article("b", text="of")])) == (["only"], [0.5])
    assert learner.accuracy is None
