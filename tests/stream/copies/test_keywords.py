import random

import numpy as np

from newsfold.stream.articles.article import Article
from newsfold.stream.copies.keywords import KeywordSimilarity
from newsfold.stream.copies.relations import Relation
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.text.settings import WordSettings


def similarity(**settings):
    return KeywordSimilarity(CopySettings(similarity="keywords", **settings), WordSettings())


def articles(*word_sets):
    return [Article("a", text=" ".join(f"w{word}" for word in words)) for words in word_sets]


def test_pairs_link_where_their_jaccard_similarity_reaches_eps():
    draw, keywords = random.Random(0), similarity(eps=0.2)
    sets = [set(draw.sample(range(120), draw.randint(10, 80))) for _ in range(30)]
    pairs = np.argwhere(np.tri(30, k=-1))
    relations, evidence = keywords.judge(keywords.sketch(articles(*sets), 0).bodies, pairs)
    exact = np.array([len(sets[a] & sets[b]) / len(sets[a] | sets[b]) for a, b in pairs])
    assert relations.tolist() == np.where(exact >= 0.2, Relation.COPY, Relation.APART).tolist()
    assert evidence.tolist() == np.column_stack([np.rint(exact * 255), exact >= 0.2]).tolist()
    assert set(relations) == {Relation.COPY, Relation.APART}


def test_pairs_at_the_default_eps_nearly_always_share_a_bucket_and_strangers_never():
    sets = [range(1000 * pair + shift, 1000 * pair + shift + 100) for pair in range(200) for shift in (0, 91)]
    bands = similarity().sketch(articles(*sets), 0).bands & np.uint64(2**48 - 1)
    assert (bands[::2] == bands[1::2]).any(axis=1).mean() >= 0.96
    assert (bands[2::2] == bands[:-2:2]).any(axis=1).mean() <= 0.02  # Two words may share a feature.


def test_only_the_top_keywords_count_and_numbers_are_none():
    shared, keywords = [*range(10)] * 3, similarity(keywords=10)
    batch = articles([*shared, *range(100, 150)], [*shared, *range(200, 250)])
    batch[0].title = "1987 " * 9
    assert keywords.judge(keywords.sketch(batch, 0).bodies, np.array([[1, 0]])).evidence.tolist() == [[255, 1]]


def test_an_article_of_fewer_than_ten_keywords_links_to_nothing():
    keywords = similarity()
    bands, bodies = keywords.sketch(articles(range(9), range(9), range(10)), 0)
    assert bands.any(axis=1).tolist() == [False, False, True]
    assert keywords.judge(bodies, np.array([[1, 0], [2, 0]])).relations.tolist() == [Relation.APART, Relation.APART]


def test_a_bucket_holds_enough_members_to_make_a_core():
    assert similarity(min_pts=40).depth >= 40


def test_neither_a_query_nor_a_repeated_batch_changes_what_is_learned():
    common, asked = articles(*([*range(15), 100 + n] for n in range(2))), articles(range(30))
    filler = articles(*(range(1000 * n, 1000 * n + 12) for n in range(1, 200)))
    once, again = similarity(keywords=10), similarity(keywords=10)
    for keywords in (once, again):
        keywords.sketch([*filler, *common], [0] * 201)
    before = once.sketch(asked, [0], learn=False).bodies
    for _ in range(30):
        again.sketch(common, [0, 0])
        again.sketch(articles(range(12)), [0], learn=False)
    assert again.sketch(asked, [0], learn=False).bodies == before
    again.sketch(articles(*([*range(15), 200 + n] for n in range(30))), [0] * 30)
    assert again.sketch(asked, [0], learn=False).bodies != before
