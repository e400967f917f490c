import numpy as np

from newsfold.stream.articles.article import Article
from newsfold.stream.text.counting import RARE
from newsfold.stream.text.tfidf import tf_idf, unit_rows
from newsfold.stream.text.weights import FULL, PRIOR_ARTICLES, FrequencyTable
from newsfold.stream.text.words import FEATURES
from tests.events import SEGMENTER


def read(*texts):
    return SEGMENTER.read([Article("a", text=text) for text in texts])


def vectors(table, terms):
    counts = terms.counts
    return unit_rows(tf_idf(counts.data, table.rarity(terms)), counts.indices, counts.indptr, FEATURES)


def weights(table, text):
    terms = read(text)
    return dict(zip(terms.spell(0, terms.counts.indices), vectors(table, terms).data.tolist(), strict=True))


def test_rows_are_unit_sublinear_tf_idf_over_the_articles_learned():
    table = FrequencyTable()
    table.learn(read("cocoa sugar", "cocoa cocoa", "cocoa", "sugar"), np.array([True, True, True, False]))
    rarity = np.log((3 + PRIOR_ARTICLES + 1) / (np.array([3, 1]) + PRIOR_ARTICLES * RARE))
    expected = rarity * (1 + np.log([2, 300]))
    found = weights(table, "cocoa " * 2 + "sugar " * 300)
    np.testing.assert_allclose([found["cocoa"], found["sugar"]], expected / np.linalg.norm(expected), rtol=1e-5)


def test_before_any_article_common_words_weigh_less():
    found = weights(FrequencyTable(), "government tsunami 发展 海啸")
    assert max(found["government"], found["发展"]) < min(found["tsunami"], found["海啸"]) / 2


def test_counts_fade_rather_than_overflow():
    table, thousand = FrequencyTable(), np.ones(1000, bool)
    for batch in [read(*["cocoa wire"] * 1000)] * 70 + [read(*["sugar wire"] * 1000)] * 70:
        table.learn(batch, thousand)
    found = weights(table, "cocoa sugar wire")
    assert FULL // 2 <= table.articles.min() <= table.articles.max() <= FULL
    assert 0 < found["wire"] < found["sugar"] < found["cocoa"]


def test_an_article_without_words_has_an_empty_row():
    assert np.diff(vectors(FrequencyTable(), read("", "cocoa", "the")).indptr).tolist() == [0, 1, 0]
