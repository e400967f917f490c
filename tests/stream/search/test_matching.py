import random

import pytest

from newsfold.stream.search.matching import matching
from newsfold.stream.search.words import split


def finds(query, headline):
    return matching(split(["", "other news", headline, "the end"]), query).tolist() == [2]


@pytest.mark.parametrize(
    ("query", "headline"),
    [
        ("台风蝴蝶", "今年第1号台风“蝴蝶”生成"),
        ("台风蝴蝶", "“蝴蝶”加强为强台风"),
        ("颱風", "台风登陆"),
        ("雨", "暴雨预警"),
        ("G20峰会", "峰会前夕，Ｇ２０代表抵达"),
        ("Kavanaugh's", "Kavanaugh’s hearing"),
        ("Kavanaugh", "Kavanaugh’s hearing"),
        ("Erdogan", "Erdoğan speaks"),
        ("Erdoğan", "ERDOGAN SPEAKS"),
        ("istanbul", "İstanbul votes"),
        ("Zurich", "Zu\u0308rich"),
        ("lodz tromso", "Łódź meets Tromsø"),
        ("G7", "Leaders meet (G7)"),
        ("u.s.", "U.S. rates"),
        ("flood", "Floods hit the coast"),
        ("Путин", "Визит Путина"),
        ("αθηνα", "Η Αθήνα σήμερα"),
        ("서울", "서울에서 집회"),
        ("น้ำท่วม", "ชาวบ้านหนีน้ำท่วมใหญ่"),
        ('"white house"', "The White House replies"),
        ("cooperation", "co\u00adoperation\nends"),
    ],
)
def test_what_people_type_is_found(query, headline):
    assert finds(query, headline)


@pytest.mark.parametrize(
    ("query", "headline"),
    [
        ("AI", "Police detains two"),
        ("G7", "G77 meets"),
        ("new", "Good news"),
        ("台风", "风吹台湾"),
        ("台风蝴蝶", "台风登陆"),
        ('"white house"', "A house, white"),
        ('"rain the"', "More rain"),
        ("", "Anything"),
        ("?! \0", "Anything?!"),
    ],
)
def test_parts_of_other_words_are_not(query, headline):
    assert not finds(query, headline)


def test_it_agrees_with_sets_of_words():
    rng = random.Random(1)
    vocabulary = ["".join(rng.choices("abcdxyz019", k=rng.randint(1, 70))) for _ in range(40)]
    weights = [1 / rank for rank in range(1, 41)]
    headlines = [rng.choices(vocabulary, weights, k=rng.randrange(8)) for _ in range(500)]
    words = split([", ".join(headline) for headline in headlines])
    for _ in range(200):
        query = rng.choices(vocabulary, weights, k=rng.randint(1, 3))
        expected = [number for number, headline in enumerate(headlines) if set(query) <= set(headline)]
        assert matching(words, " ".join(query)).tolist() == expected
