from newsfold.consumers.jobs.models import ModelJob
from newsfold.state.models import snapshots
from newsfold.state.models.lessons import lesson_backlog
from newsfold.state.models.status import model_status
from newsfold.stream.articles.article import Article
from newsfold.stream.models import settings
from tests.themes import Feeder, articles, mixed


def learn(feeder):
    ModelJob(feeder.namespace, feeder.settings).run_now(1)
    return model_status(feeder.namespace)


def test_before_any_model_only_stories_and_given_labels_are_answered(namespace):
    given, bare = Feeder(namespace).feed([*articles([0], labelled=True), *articles([1])])
    assert (given.label, given.label_confidence, given.topic_id) == ("L0", 1, None)
    assert (bare.label, bare.label_confidence, bare.topic_id) == (None, None, None)
    assert None not in (given.story_id, bare.story_id)


def test_a_given_label_is_returned_even_if_the_model_disagrees(namespace):
    feeder = Feeder(namespace)
    feeder.feed(mixed(60, [0, 1], labelled=True))
    learn(feeder)
    odd, plain = articles([0, 0], seed=1)
    odd.label = "L1"

    answers = feeder.feed([odd, plain])

    assert [answer.label for answer in answers] == ["L1", "L0"]
    assert answers[0].label_confidence == 1 > answers[1].label_confidence > 0.5


def test_a_label_added_later_is_learned_without_sampling_the_article_again(namespace):
    feeder = Feeder(namespace)
    feeder.feed(articles([0] * 5))

    answers = feeder.feed(articles([0] * 5, labelled=True), fresh=False)

    assert {answer.story_id for answer in answers} == {None}
    assert (learn(feeder).examples, learn(feeder).sampled) == (5, 5)


def test_copies_known_labels_and_wordless_articles_teach_nothing(namespace):
    feeder = Feeder(namespace)
    feeder.feed(articles([0] * 5, labelled=True), copy=True, teach=False)
    feeder.feed([Article("bare", text="Of the - and")])
    assert lesson_backlog(namespace) == 0


def test_a_full_sample_takes_only_a_share(namespace, monkeypatch):
    monkeypatch.setattr(settings, "SAMPLE", 100)
    feeder = Feeder(namespace, topic_window=1_000)
    feeder.feed(mixed(100, range(3)))
    assert learn(feeder).sampled == 100

    feeder.feed(mixed(500, range(3), seed=1))

    assert 125 < learn(feeder).sampled < 175


def test_a_snapshot_is_downloaded_once(namespace, monkeypatch):
    feeder, downloads, download = Feeder(namespace), [], snapshots.download
    feeder.feed(mixed(30, [0, 1], labelled=True))
    learn(feeder)
    monkeypatch.setattr(snapshots, "download", lambda *call: (downloads.append(call[1]), download(*call))[1])

    feeder.enricher.train(1)
    assert downloads == ["topic_model", "classifier"]
    assert feeder.feed(articles([1], seed=1))[0].label == "L1"
    assert len(downloads) == 2
