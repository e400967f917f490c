import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.naive_bayes import MultinomialNB

from newsfold.stream.models.bayes import CELLS, NaiveBayes, Tuning, scores
from newsfold.stream.models.settings import MAX_LABELS

PLAIN = Tuning(smoothing=1.0, prior_weight=1.0, corrected=False)
WORDS = ["中国", "北京", "上海", "澳门", "东京", "日本"]


def bags(*texts):
    return csr_array(np.float32([[text.split().count(word) for word in WORDS] for text in texts]))


def test_the_textbook_example():
    model = NaiveBayes(PLAIN)
    model.widen(2)
    model.learn(bags("中国 北京 中国", "中国 中国 上海", "中国 澳门", "东京 日本 中国"), np.array([0, 0, 0, 1]), 6)

    found = scores(model.weights, model.offsets(6), bags("中国 中国 中国 东京 日本"))

    assert np.exp(found[0]) == pytest.approx([54 / 184877, 32 / 216513], rel=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_plain_counting_equals_scikit_learn_as_labels_appear(seed):
    random = np.random.default_rng(seed)
    counts, labels = random.poisson(0.4, (120, 50)).astype(np.float32), np.arange(120) // 10
    model = NaiveBayes(PLAIN)
    for start in range(0, 120, 30):
        model.widen(int(labels[start + 29]) + 1)
        model.learn(csr_array(counts[start : start + 30]), labels[start : start + 30], 50)

    prior = np.bincount(labels, counts.sum(axis=1)) / counts.sum()
    expected = MultinomialNB(class_prior=prior).fit(counts, labels).predict_joint_log_proba(counts)
    assert scores(model.weights, model.offsets(50), csr_array(counts)) == pytest.approx(expected, rel=1e-4)


def test_more_labels_fold_the_table_and_keep_what_it_knows():
    model = NaiveBayes(Tuning())
    model.widen(2)
    vectors = csr_array((np.float32([1, 1]), np.int32([999_001, 700_002]), np.int32([0, 1, 2])), shape=(2, 1 << 20))
    model.learn(vectors, np.array([0, 1]), 2)

    model.widen(MAX_LABELS)

    assert model.weights.size <= CELLS
    assert scores(model.weights, model.offsets(2), vectors).argmax(axis=1).tolist() == [0, 1]
