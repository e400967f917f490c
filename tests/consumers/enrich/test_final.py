from newsfold.consumers.enrich import final
from newsfold.state.models.lessons import lesson_backlog
from newsfold.state.models.status import model_status
from newsfold.state.namespace import Namespace
from tests.themes import Feeder, articles, mixed, theme_of


def run(namespace, made, **settings):
    feeder = Feeder(namespace, whole_input=True, **settings)
    for start in range(0, len(made), 50):
        feeder.feed(made[start : start + 50])
    finished = feeder.enricher.finish(1)
    return {id: answer for some, answers in finished for id, answer in zip(some.ids, answers, strict=True)}


def topics(answers):
    return {(theme_of(name), answer.topic_id) for name, answer in answers.items()}


def test_the_first_articles_are_answered_from_the_last(namespace):
    first, last = mixed(60, range(3)), mixed(60, range(3), seed=1, labelled=True)

    answers = run(namespace, first + last, topics=3)

    assert len(answers) == 120
    assert len(topics(answers)) == len({topic for _, topic in topics(answers)}) == 3
    assert all(answer.label == f"L{theme_of(name)}" for name, answer in answers.items())
    assert {answers[article.id].label_confidence for article in last} == {1}


def test_the_same_input_gives_the_same_answers(namespace):
    made = mixed(100, range(9), labelled=True, own_words=3) + mixed(100, range(9), seed=1, own_words=3)
    assert run(namespace, made) == run(Namespace(namespace.client, namespace.name + "-again"), made)


def test_a_second_run_goes_on_from_the_first(namespace):
    first = run(namespace, mixed(90, range(3), labelled=True), topics=3)
    second = run(namespace, mixed(90, range(3), seed=1), topics=3)
    assert topics(first) == topics(second)
    assert all(answer.label == f"L{theme_of(name)}" for name, answer in second.items())


def test_a_long_file_is_sampled_from_end_to_end(namespace):
    answers = run(namespace, articles([0] * 200 + [1] * 200 + [2] * 200), topics=3, topic_window=90)
    assert model_status(namespace).sampled == 90
    assert len(topics(answers)) == len({topic for _, topic in topics(answers)}) == 3


def test_lessons_do_not_pile_up_in_redis(namespace, monkeypatch):
    monkeypatch.setattr(final, "LESSON_BYTES", 1)
    feeder = Feeder(namespace, whole_input=True)
    for seed in range(3):
        feeder.feed(mixed(20, [0, 1], seed, labelled=True))
    assert (lesson_backlog(namespace), model_status(namespace).examples) == (1, 40)


def test_no_articles_give_no_answers(namespace):
    assert run(namespace, []) == {}
