import pytest

from newsfold.consumers import final_pass
from newsfold.consumers.final_pass import FinalPass
from newsfold.state.models.lessons import lesson_backlog
from newsfold.state.models.status import model_status
from newsfold.state.namespace import Namespace
from tests.themes import Feeder, articles, mixed, theme_of


@pytest.fixture
def run(tmp_path_factory):
    def run(namespace, *shares, **settings):
        """Each share is one process's articles."""
        folder = tmp_path_factory.mktemp("spool")
        for share in shares:
            feeder = Feeder(namespace, **settings)
            adding = FinalPass(feeder.enricher, folder)
            for start in range(0, len(share), 50):
                feeder.feed(batch := share[start : start + 50])
                adding.add(feeder.terms, batch, range(len(batch)))
        finished = FinalPass(Feeder(namespace, **settings).enricher, folder).finish()
        return {name: answer for ids, answers in finished for name, answer in zip(ids, answers, strict=True)}

    return run


def topics(answers):
    return {(theme_of(name), answer.topic_id) for name, answer in answers.items()}


def test_the_first_articles_are_answered_from_the_last(namespace, run):
    first, last = mixed(60, range(3)), mixed(60, range(3), seed=1, labelled=True)

    answers = run(namespace, first, last, topics=3)

    assert len(answers) == 120
    assert len(topics(answers)) == len({topic for _, topic in topics(answers)}) == 3
    assert all(answer.label == f"L{theme_of(name)}" for name, answer in answers.items())
    assert {answers[article.id].label_confidence for article in last} == {1}


def test_the_same_input_gives_the_same_answers(namespace, run):
    made = mixed(100, range(9), labelled=True, own_words=3) + mixed(100, range(9), seed=1, own_words=3)
    assert run(namespace, made) == run(Namespace(namespace.client, namespace.name + "-again"), made)


def test_a_second_run_goes_on_from_the_first(namespace, run):
    first = run(namespace, mixed(90, range(3), labelled=True), topics=3)
    second = run(namespace, mixed(90, range(3), seed=1), topics=3)
    assert topics(first) == topics(second)
    assert all(answer.label == f"L{theme_of(name)}" for name, answer in second.items())


def test_a_long_file_is_sampled_from_end_to_end(namespace, run):
    answers = run(namespace, articles([0] * 200 + [1] * 200 + [2] * 200), topics=3, topic_window=90)
    assert model_status(namespace).sampled == 90
    assert len(topics(answers)) == len({topic for _, topic in topics(answers)}) == 3


def test_lessons_do_not_pile_up_in_redis(namespace, tmp_path, monkeypatch):
    monkeypatch.setattr(final_pass, "LESSON_BYTES", 1)
    feeder, made = Feeder(namespace), mixed(20, [0, 1], labelled=True)
    adding = FinalPass(feeder.enricher, tmp_path)
    feeder.feed(made)

    adding.add(feeder.terms, made, range(20))

    assert (lesson_backlog(namespace), model_status(namespace).examples) == (0, 20)


def test_no_articles_give_no_answers(namespace, run):
    assert run(namespace, []) == {}
