import os
import random
import subprocess
import sys
from pathlib import Path

import jieba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsfold.stream.articles.article import Article
from newsfold.stream.errors import UsageError
from newsfold.stream.text import vocabulary
from newsfold.stream.text.fold import fold
from newsfold.stream.text.settings import WordSettings
from newsfold.stream.text.words import FEATURES, Segmenter

SEGMENTER = Segmenter(WordSettings())
STOP_WORDS = set(vocabulary.read_words(vocabulary.STOP_WORDS))


def counted(text, segmenter=SEGMENTER):
    terms = segmenter.read([Article("a", text=text)])
    return dict(zip(terms.spell(0, terms.counts.indices), terms.counts.data.tolist(), strict=True))


def with_files(folder, **contents):
    for name, content in contents.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Segmenter(WordSettings(**{name: folder / name for name in contents}))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The fire didn't stop the bill's interest", "fire stop bill interest"),
        ("Der Krieg und die Straße", "krieg die strasse"),
        ("Пожар в Москве и на складе", "пожар москве складе"),
        ("दिल्ली में बारिश", "दिल्ली बारिश"),
        ("Up 1,200.5 points, or 3.5. PS5", "1,200.5 points 3.5 ps5"),
        ("inter\u00adnational cafe\u0301 ﬁre", "international café fire"),
        ("我们在北京大学发布iPhone手机", "北京大学 发布 iphone 手机"),
        ("臺灣經濟增長達３.５％", "台湾 经济 增长 3.5"),
        ("医院做B超", "医院 b超"),
        ("トヨタは東京でリコールを", "トヨタ 东京 リコール"),
        ("รัฐบาล", "รัฐบ ฐบา บาล"),
        ("🙂 \x00 — x", ""),
    ],
)
def test_words_of_each_script(text, words):
    assert set(counted(text)) == set(words.split())


def test_headline_and_body_are_counted_together_and_a_plural_with_its_singular():
    terms = SEGMENTER.read([Article("a", "Floods", "flood, FLOOD")])
    assert terms.counts.data.tolist() == [3]


def test_chinese_is_split_as_jieba_splits_it(tmp_path):
    reference = jieba.Tokenizer()
    reference.tmp_dir = tmp_path
    reference.initialize()
    known = {word: count for word, count in reference.FREQ.items() if count and "一" <= min(word) <= max(word) <= "龥"}
    words, draw = list(known), random.Random(1)
    # Words by their frequency make likely text. Any words and stray characters bring in long and unknown ones.
    pool = draw.choices(words, known.values(), k=4000) + draw.choices(words, k=1000)
    pool += [word[0] for word in draw.choices(words, k=1500)]
    texts = [fold("".join(draw.choices(pool, k=draw.randint(1, 12)))) for _ in range(2000)]
    differing = [
        text
        for text in texts
        if set(counted(text)) != {word for word in reference.cut(text) if len(word) > 1} - STOP_WORDS
    ]
    # The dictionary is folded too, so its few traditional words are found in simplified text.
    assert len(differing) <= len(texts) // 100, differing


def test_the_users_dictionary_joins_splits_and_is_folded(tmp_path):
    text = "新质生产力推动云原生，北京大学的C罗"
    own = with_files(tmp_path, dictionary="\ufeff新質生產力\n\n云原生 500 n\r\n北京大学 0\nC罗 nr\n")
    assert {"新质生产力", "云原生", "c罗"}.isdisjoint(counted(text))
    assert set(counted(text, own)) == {"新质生产力", "推动", "云原生", "北京", "大学", "c罗"}


def test_the_users_stop_words_add_to_ours(tmp_path):
    own = with_files(tmp_path, stop_words="# wires\nReuters\n中新社\n")
    assert set(counted("中新社 REUTERS and the wires", own)) == {"wires"}


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"dictionary": "词语".encode("gbk")}, "not UTF-8"),
        ({"stop_words": b"\xff"}, "not UTF-8"),
        ({"dictionary": "长" * 65}, "more than 64 characters"),
    ],
)
def test_a_bad_word_list_is_refused(tmp_path, contents, message):
    with pytest.raises(UsageError, match=message):
        with_files(tmp_path, **contents)


def test_a_missing_word_list_is_refused(tmp_path):
    with pytest.raises(UsageError, match="cannot read"):
        Segmenter(WordSettings(stop_words=tmp_path / "none"))


@pytest.mark.parametrize(("word", "found"), [("flood ", "flood"), ("中国", "中国"), ("犇", None), ("a", None)])
def test_megabytes_of_one_word(word, found):
    """Anything worse than linear would not end."""
    words = counted(word * 1_000_000)
    assert words == {found: 1_000_000} if found else len(words) <= 3


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.text("ab1., 中国人民银行カタกัา\u00ad\u0301ß") | st.text(), max_size=5), st.data())
def test_an_article_reads_the_same_alone_in_a_batch_or_taken_from_one(texts, data):
    terms = SEGMENTER.read([Article("a", text=text) for text in texts])
    assert terms.counts.shape == (len(texts), FEATURES)
    rows = data.draw(st.lists(st.sampled_from(range(len(texts))))) if texts else []
    taken = terms.take(rows)
    for place, row in enumerate(rows):
        counts = taken.counts[[place]]
        assert (np.diff(counts.indices) > 0).all()
        assert dict(zip(taken.spell(place, counts.indices), counts.data, strict=True)) == counted(texts[row])


def test_no_kernel_reads_out_of_bounds(tmp_path, redis_url):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "tests.stream.text.odd_text", redis_url]
    done = subprocess.run(command, env=checked, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
