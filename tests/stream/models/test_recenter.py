from collections import Counter

import pytest
from sklearn.metrics import normalized_mutual_info_score

from newsfold.stream.articles.article import Article
from newsfold.stream.errors import UsageError
from newsfold.stream.models.recenter import recenter
from newsfold.stream.models.settings import ModelSettings
from tests.themes import articles, counts_of, mixed, sample_of, theme_of


def topic_of(found, theme):
    return Counter(found.topics.assign(counts_of(articles([theme] * 20, seed=99)))).most_common(1)[0][0]


@pytest.mark.parametrize("distance", ["cosine", "euclidean", "pearson"])
def test_it_finds_the_themes(distance):
    sample = sample_of(mixed(600, range(6)))

    found = recenter(sample, None, ModelSettings(topics=6, distance=distance))

    assert normalized_mutual_info_score(list(map(theme_of, sample.ids)), found.topics.assign(sample.counts)) > 0.99
    assert all(len(set(map(theme_of, summary.article_ids))) == 1 for summary in found.summaries)
    assert found.drift is None


def test_canopy_chooses_k_and_keeps_themes_apart():
    found = recenter(sample_of(mixed(1500, range(20))), None, ModelSettings())
    assert 20 <= len(found.summaries) <= 100
    assert len({topic_of(found, theme) for theme in range(20)}) == 20


def test_the_users_thresholds_decide_k():
    sample = sample_of(mixed(300, range(5)))
    assert [len(recenter(sample, None, ModelSettings(t1=t2 + 0.1, t2=t2)).summaries) for t2 in (0.9, 1.9)] == [5, 1]


@pytest.mark.parametrize("topics", [None, 6, 250])
def test_ids_survive_on_unchanged_data(topics):
    sample, settings = sample_of(mixed(1000, range(12), own_words=6)), ModelSettings(topics=topics)
    first = recenter(sample, None, settings)

    second = recenter(sample, first.topics, settings)

    pairs = zip(first.topics.assign(sample.counts), second.topics.assign(sample.counts), strict=True)
    assert sum(before != after for before, after in pairs) / 1000 == second.drift < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_a_new_theme_gets_a_new_id_and_the_others_keep_theirs(seed):
    settings = ModelSettings(topics=5)
    old = recenter(sample_of(mixed(500, [0, 1, 2, 3, 4], seed)), None, settings)

    new = recenter(sample_of(mixed(500, [0, 1, 2, 3, 5], seed + 10)), old.topics, settings)

    assert [topic_of(new, theme) for theme in range(4)] == [topic_of(old, theme) for theme in range(4)]
    assert topic_of(new, 5) not in old.topics.ids
    assert 0.1 < new.drift < 0.4


def test_a_small_new_theme_gets_a_topic_of_its_own():
    made = mixed(1500, range(20))
    old = recenter(sample_of(made), None, ModelSettings())

    new = recenter(sample_of(made + articles([20] * 45)), old.topics, ModelSettings())

    assert len({topic_of(new, theme) for theme in range(21)}) == 21


def test_a_change_of_k_keeps_the_ids_that_it_can():
    sample = sample_of(mixed(500, range(5)))
    five = recenter(sample, None, ModelSettings(topics=5)).topics
    six = recenter(sample, five, ModelSettings(topics=6)).topics
    four = recenter(sample, six, ModelSettings(topics=4)).topics
    assert [len(four.ids), len(set(six.ids))] == [4, 6]
    assert set(four.ids) < set(six.ids) > set(five.ids)


@pytest.mark.parametrize("distance", ["cosine", "euclidean", "pearson"])
@pytest.mark.parametrize("topics", [None, 50])
@pytest.mark.parametrize("texts", [["flood"], ["flood warning"] * 30, ["flood warning", "tennis final"]])
def test_tiny_samples_have_topics(texts, topics, distance):
    sample = sample_of([Article(str(number), text=text) for number, text in enumerate(texts)])
    settings = ModelSettings(topics=topics, distance=distance)

    found = recenter(sample, recenter(sample, None, settings).topics, settings)

    assert set(found.topics.assign(sample.counts)) == set(found.topics.ids)
    assert found.topics.assign(counts_of([Article("", text="unheard")])) == [None]


@pytest.mark.parametrize("wrong", [{"t1": 0.5}, {"t1": 0.2, "t2": 0.2}, {"t1": 0.5, "t2": 0.2, "topics": 3}])
def test_settings_that_disagree_are_refused(wrong):
    with pytest.raises(UsageError, match="--t1"):
        ModelSettings(**wrong)
