import os
import random
import subprocess
import sys

import numpy as np
import pytest

from newsfold.stream.articles.article import Article
from newsfold.stream.copies import body
from newsfold.stream.copies.evidence import WORDING, Reason, describe
from newsfold.stream.copies.relations import Relation
from newsfold.stream.copies.settings import DEFAULT_BANDS, CopySettings
from newsfold.stream.copies.text import TextSimilarity
from tests.stream.copies.reports import COOKIE_NOTICE, FERRY, LANGUAGES, MOST_READ, ORCHARD, REPORTS

SIMILARITY = TextSimilarity(CopySettings())
HOUR = 3_600_000


def sketch(articles):
    return SIMILARITY.sketch([Article("id", *article) for article in articles], 0)


def judge(article, *candidates):
    """The kind and the evidence for each candidate."""
    pairs = np.array([(0, n + 1) for n in range(len(candidates))])
    relations, evidence = SIMILARITY.judge(sketch([article, *candidates]).bodies, pairs)
    return [(kind, describe(row.tobytes())) for kind, row in zip(relations, evidence, strict=True)]


def random_words(chance, count):
    return ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(count)]


def test_articles_that_share_a_bucket_by_chance_are_apart():
    opening = "Officials said in a statement released late on Monday that"
    articles = [(title, f"{opening} {text}") for title, text in (FERRY, ORCHARD)]
    bands = sketch(articles).bands
    assert (bands[0] == bands[1]).any()
    [(kind, evidence)] = judge(*articles)
    assert (kind, evidence.reason, evidence.headline_match) == (Relation.APART, WORDING[Reason.UNRELATED], None)


def test_evidence_holds_the_figures_that_decided():
    changed = FERRY[1].replace("40", "55").replace("900", "700")
    [(kind, evidence)] = judge((*FERRY, 0), (FERRY[0], changed, 5 * HOUR))
    assert (kind, evidence.reason) == (Relation.APART, WORDING[Reason.OTHER_FIGURES])
    assert (evidence.changed_figures, evidence.same_figures, evidence.headline_match) == (2, 1, 1)
    assert evidence.hours_apart == pytest.approx(5, rel=0.03)
    assert evidence.shorter_words == pytest.approx(len(FERRY[1].split()), rel=0.04)
    assert evidence.containment == pytest.approx(0.95, abs=0.03)


def test_every_reason_has_words():
    assert set(WORDING) == set(Reason)


def test_keyword_evidence_is_described():
    assert describe(bytes([255, 1])).strength == 1
    assert describe(bytes([5, 0])).reason == "too few keywords in common"


def test_text_that_two_strangers_have_counts_for_nothing():
    article, twin, *strangers = [("", f"{text[:160]} {MOST_READ}") for _, text in [FERRY, *REPORTS]]
    alone, witnessed = judge(article, strangers[0]), judge(article, twin, *strangers)
    assert alone[0][1].boilerplate == 0
    assert alone[0][1].containment > 0.7
    assert [kind for kind, _ in witnessed] == [Relation.COPY, Relation.APART, Relation.APART, Relation.APART]
    assert witnessed[1][1].reason == WORDING[Reason.BOILERPLATE]
    assert witnessed[1][1].containment < 0.1


def test_a_report_that_digests_quote_still_has_copies():
    digests = [(f"Digest of {other[0]}", f"{other[1]} {FERRY[1]}") for other in REPORTS[1:]]
    assert [kind for kind, _ in judge(FERRY, FERRY, *digests)] == [
        Relation.COPY,
        Relation.APART,
        Relation.APART,
        Relation.APART,
    ]


def test_containment_is_estimated_without_bias_at_any_length():
    chance = random.Random(1)
    for length in (100, 1000, 20_000):
        estimates = []
        for _ in range(12):
            shared = random_words(chance, length * 6 // 10)
            texts = [" ".join(shared + random_words(chance, own)) for own in (length * 4 // 10, length)]
            estimates.append(judge(("", texts[0]), ("", texts[1]))[0][1].containment)
        assert np.mean(estimates) == pytest.approx(0.6, abs=0.04)


def variants(chance, count):
    for _ in range(count):
        title, text = chance.choice(REPORTS[:2])
        words = [word for word in text.split()[: chance.randint(5, 150)] if chance.random() > 0.03]
        yield chance.choice([title, ""]), " ".join([*words, chance.choice(["", COOKIE_NOTICE])])


def test_a_lone_pair_is_judged_alike_from_either_side():
    bodies = sketch(variants(random.Random(2), 400)).bodies
    pairs = np.arange(400).reshape(-1, 2)
    forward, backward = SIMILARITY.judge(bodies, pairs).relations, SIMILARITY.judge(bodies, pairs[:, ::-1]).relations
    mirror = np.array([Relation.APART, Relation.COPY, Relation.ABRIDGED_BY, Relation.ABRIDGES])
    assert len(set(forward)) == 4
    assert forward.tolist() == mirror[backward].tolist()


def test_neither_sketches_nor_verdicts_depend_on_the_rest_of_the_batch():
    articles = [*variants(random.Random(3), 60), ("Straße", "ﬁne ½"), *(one for one, _, _ in LANGUAGES.values())]
    random.Random(4).shuffle(articles)
    bands, bodies = sketch(articles)
    singles = [sketch([article]) for article in articles]
    assert bodies == [single.bodies[0] for single in singles]
    assert bands.tolist() == [single.bands[0].tolist() for single in singles]
    groups = [np.array([(n, other) for other in range(n)]) for n in range(1, len(articles))]
    one_by_one = np.concatenate([SIMILARITY.judge(bodies, pairs).evidence for pairs in groups])
    assert np.array_equal(SIMILARITY.judge(bodies, np.concatenate(groups)).evidence, one_by_one)


def test_empty_batches():
    assert sketch([]).bands.shape == (0, DEFAULT_BANDS + 2)
    assert len(SIMILARITY.judge([], np.empty((0, 2), np.int64)).relations) == 0


def test_more_rows_make_fewer_buckets_shared():
    articles = [Article("a", *FERRY), Article("b", FERRY[0], FERRY[1][:400])]

    def shared(rows):
        bands = TextSimilarity(CopySettings(bands=64, rows=rows)).sketch(articles, 0).bands
        return (bands[0] == bands[1]).sum()

    assert 64 > shared(1) > shared(8) > 0


def test_a_word_repeated_for_megabytes_has_a_small_sketch_and_a_copy():
    article = ("", "buffalo " * 500_000)
    assert len(sketch([article]).bodies[0]) <= 2 * body.MOST_CELLS
    assert judge(article, article)[0][0] == Relation.COPY


def any_unicode_is_survived():
    chance = random.Random(5)
    pieces = [
        *"\0 \n.,:/-aZß1９中國あｶﾞ한กำ่اَ\u0301\u200d\ufdfa😀\U0010ffff\U00020000",
        "word ",
        "12.",
        "the same words ",
    ]

    def text():
        few = chance.sample(pieces, chance.randint(1, 6))
        return "".join(chance.choices(few, k=chance.choice([0, 1, 2, 3, 9, 60, 400, 3000])))

    dates = [None, 0, -(10**17), 10**17]
    articles = [(text(), text(), chance.choice(dates)) for _ in range(600)]
    articles.append(("中" * 999, "".join(map(chr, [*range(0xD800), *range(0xE000, 0x110000)]))))
    pairs = np.array([(n, other) for n in range(len(articles)) for other in (n, *chance.sample(range(600), 20))])
    for row in SIMILARITY.judge(sketch(articles).bodies, pairs).evidence:
        assert describe(row.tobytes()).reason


def test_kernels_stay_in_bounds_on_any_unicode(tmp_path, pytestconfig):
    # Bounds checks are compiled in, so they need a process and a cache of their own.
    code = "from tests.stream.copies.test_text import any_unicode_is_survived as run; run()"
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", code]
    subprocess.run(command, env=environment, cwd=pytestconfig.rootpath, check=True)


def test_a_batch_too_long_for_one_piece_is_sketched_as_its_articles_are_alone():
    similarity = TextSimilarity(CopySettings())
    articles = [Article(str(n), f"Part {n}", f"word{n} and {n} more " * 5000 * n) for n in range(7)]
    together, alone = similarity.sketch(articles, 0), [similarity.sketch([article], 0) for article in articles]
    assert together.bodies == [one.bodies[0] for one in alone]
    assert together.bands.tolist() == [one.bands[0].tolist() for one in alone]


def test_leaving_out_explanations_changes_no_verdict_or_strength():
    bodies = sketch(variants(random.Random(5), 400)).bodies
    pairs = np.arange(400).reshape(-1, 2)
    whole, quick = SIMILARITY.judge(bodies, pairs), SIMILARITY.judge(bodies, pairs, explaining=False)
    linked = whole.relations != Relation.APART
    assert 0 < linked.sum() < len(pairs)
    assert np.array_equal(quick.relations, whole.relations)
    assert np.array_equal(quick.evidence[:, 0], whole.evidence[:, 0])
    assert np.array_equal(quick.evidence[linked], whole.evidence[linked])


def test_shared_text_says_less_when_it_is_a_quotation():
    chance, strengths = random.Random(6), {"{}": [], "“{}”": []}
    for _ in range(20):
        title, statement = " ".join(random_words(chance, 8)), " ".join(random_words(chance, 120))
        own = [" ".join(random_words(chance, 40)) for _ in range(4)]
        for marks, found in strengths.items():
            one, other = ((title, f"{title} {own[n]} {marks.format(statement)} {own[n + 2]}") for n in range(2))
            found.append(judge(one, other)[0][1].strength)
    assert np.mean(strengths["“{}”"]) < np.mean(strengths["{}"]) - 0.05


def test_a_batch_that_is_sketched_on_threads_keeps_its_order(monkeypatch):
    articles, times = [Article(str(n), *report) for n, report in enumerate(REPORTS * 3)], range(3 * len(REPORTS))
    whole = SIMILARITY.sketch(articles, [n * 60_000 for n in times])
    monkeypatch.setattr("newsfold.stream.copies.text.CHARACTERS_AT_ONCE", 1)
    in_steps = SIMILARITY.sketch(articles, [n * 60_000 for n in times])
    assert (in_steps.bodies, in_steps.bands.tolist()) == (whole.bodies, whole.bands.tolist())
