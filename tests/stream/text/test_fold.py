import random
import unicodedata

import numpy as np
import pytest

from newsfold.stream.text import fold, fold_table
from newsfold.stream.text.tokens import CAPITALIZED, tokenize


def tokens(text):
    return (tokenize([text]).tokens | CAPITALIZED).tolist()


def test_folding_is_nfkc_then_case_outside_chinese():
    chance = random.Random(1)
    blocks = [
        range(0x20, 0x250),
        range(0x300, 0x500),
        range(0x900, 0x980),
        range(0x1F00, 0x2000),
        range(0xFB00, 0xFB07),
    ]
    alphabets = [[chr(point) for point in block if chr(point).isalnum()] for block in blocks] + ["e\u0301ｶﾞＡ１"]
    for _ in range(2000):
        text = "".join(chance.choice(chance.choice(alphabets)) for _ in range(chance.randint(0, 6)))
        assert fold.fold(text) == unicodedata.normalize("NFKC", text).casefold()


def test_the_shipped_table_is_what_its_builder_makes():
    # Characters that old have not changed since, whichever Python runs this.
    old = [unicodedata.ucd_3_2_0.category(chr(point)) != "Cn" for point in range(0x10000)]
    assert np.array_equal(fold_table.build()[:0x10000][old], fold.TABLE[:0x10000][old])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("臺灣經濟", "台湾经济"),
        ("ＧＤＰ　３．５％", "gdp 3.5%"),
        ("Straße café", "STRASSE cafe\u0301"),
        ("co\u00adoperate, “now”…", "cooperate now"),
        ("1,200 people", "1200 people"),
        ("كَتَبَ", "كتب"),
        ("ｶﾞｽ", "ガス"),
    ],
)
def test_spellings_of_one_text_have_the_same_tokens(one, other):
    assert tokens(one) == tokens(other) != []


@pytest.mark.parametrize(("one", "other"), [("1.2", "12"), ("1/2", "1.2"), ("ab c", "a bc"), ("कि", "की")])
def test_different_texts_have_different_tokens(one, other):
    assert tokens(one) != tokens(other)


def test_a_token_never_runs_into_the_next_text():
    found, bounds, *_ = tokenize(["up 1,", "2 down", "town"])
    assert bounds.tolist() == [0, 2, 4, 5]
    assert (found | CAPITALIZED).tolist() == tokens("up 1 2 down town")


def test_texts_in_one_batch_have_the_tokens_of_their_normal_forms():
    chance = random.Random(2)
    for _ in range(200):
        texts = ["".join(chance.choices("气温臺，。、1２℃½Ⅲe\u0301 \0", k=chance.randint(0, 5))) for _ in range(6)]
        found, bounds, *_ = tokenize(texts)
        parts = [(part | CAPITALIZED).tolist() for part in np.split(found, bounds[1:-1])]
        assert parts == [tokens(unicodedata.normalize("NFKC", text)) for text in texts]


def test_a_long_run_of_combining_marks_is_normalized_in_short_pieces(monkeypatch):
    lengths, normalize = [], unicodedata.normalize
    monkeypatch.setattr(unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or normalize(form, text))
    assert len(tokenize(["a" + "\u0301\u0316" * 200_000]).tokens) == 1
    assert 0 < max(lengths) <= 256


def test_long_text_is_normalized_as_a_whole_would_be():
    text = unicodedata.normalize("NFD", "Tiếng Việt có dấu, 한국어 뉴스, ﬁnes café. " * 200)
    assert fold.normalize(text) == unicodedata.normalize("NFKC", text)


def test_a_few_rough_characters_in_a_long_text_fold_as_in_its_normal_form():
    chance, plain = random.Random(3), "Harbour ferry, 12 km. Паром 气温 "
    rough = ["№", "℃", "½", "ß", "ﬁ", "ｶﾞ", *(unicodedata.normalize("NFD", letter) for letter in "éệй한")]
    for _ in range(500):
        pieces = (plain[: chance.choice([0, 1, 3, 30])] + chance.choice(rough) for _ in range(chance.randint(1, 9)))
        text = "".join(pieces) + plain
        assert fold.fold(text) == unicodedata.normalize("NFKC", text).casefold()


@pytest.mark.parametrize(
    "text",
    [
        'He said "one two," and left.',
        "He said “one two” and left.",
        "Er sagte: „eins zwei“ und ging.",
        "Il dit « un deux » et part.",
        'He said "one two\nand left.',
        "他说：“一二。”便走",
        "彼は「一二」と言",
    ],
)
def test_tokens_within_quotation_marks_are_known(text):
    found = tokenize(['An "open quotation', "№ 1", text])
    assert found.quoted[found.bounds[1] :].nonzero()[0].tolist() == [4, 5]
