"""Sketches outlive the process that made them, so they must be the same on any CPU and with any compiler.

If a change moves these values on purpose, it changes the stored format.
"""

from hashlib import sha256

import numpy as np
import pytest

from newsfold.stream.articles.article import Article
from newsfold.stream.copies.evidence import describe
from newsfold.stream.copies.relations import Relation
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.copies.text import TextSimilarity
from tests.stream.copies.reports import FERRY, LANGUAGES

PUBLISHED_AT = 1_772_700_000_000
FLASH = ("Ferry returns", "The 9:15 ferry carried 1,200 people.")
HEADLINE = ("Video: Night trains return in June after eleven years - Coast Wire", "")
# What format 1 stored of FLASH, and of the headline without its prefix and suffix.
OLD_FLASH = (
    "28d2c241000000400c00ffff0b00110015000ee9323ee5272b460ae9f2045307cab2bd92c5285e3ceac036f42fe5bbd370f9ffe422fc"
)
OLD_HEADLINE = (
    "28d2c241000000401000ffff1100190019002e525a19f2ca11a1b61ad2b262546aa22e525a19f2ca11a1b61ad2b262546aa2"
    "6bea0fc129f7b5e375f69cf53ef6e5da"
)
FORMAT_ONE = TextSimilarity(CopySettings(bands=16), made_in=1)


def digest(data):
    return sha256(data).hexdigest()[:16]


@pytest.mark.parametrize(
    ("article", "keys", "body"),
    [
        (FLASH, "cea8aa95f5a236c1", "06da920cb63a5a2b"),
        (FERRY, "6da5380beaa42db4", "cd429ca8011ec1e2"),
        (LANGUAGES["Japanese"][0], "3b838f2bf3eea3de", "6ee3482328aa9e53"),
        (LANGUAGES["Thai"][0], "f0890b2fdeeea810", "0c6c8055084ba1c3"),
        (HEADLINE, "e470e79e46785264", "57656cd2a229ddb8"),
    ],
    ids=["flash", "report", "Japanese", "Thai", "headline"],
)
def test_a_text_always_has_the_same_sketch(article, keys, body):
    dated = Article("id", *article, PUBLISHED_AT, source="Wire", url="https://a.example/1")
    bands, bodies = TextSimilarity(CopySettings()).sketch([dated], [PUBLISHED_AT])
    assert (digest(bands.astype("<u8").tobytes()), digest(bodies[0])) == (keys, body)


@pytest.mark.parametrize(
    ("article", "keys"),
    [
        pytest.param(FLASH, "d83f723295e133d5", id="flash"),
        pytest.param(FERRY, "bc7901b92c20e9dd", id="report"),
        pytest.param(LANGUAGES["Japanese"][0], "42289c03a3102860", id="Japanese"),
        pytest.param(LANGUAGES["Thai"][0], "f456b33114ac5a81", id="Thai"),
    ],
)
def test_a_namespace_made_in_format_1_keeps_its_keys(article, keys):
    bands = FORMAT_ONE.sketch([Article("id", *article)], [0]).bands
    assert digest(bands[:, :16].astype("<u8").tobytes()) == keys


def test_sketches_of_format_1_are_judged_beside_new_ones():
    new = FORMAT_ONE.sketch([Article("id", *article, PUBLISHED_AT) for article in (FLASH, HEADLINE)], [0, 0]).bodies
    bodies = [*new, bytes.fromhex(OLD_FLASH), bytes.fromhex(OLD_HEADLINE)]
    relations, evidence = FORMAT_ONE.judge(bodies, np.array([(0, 2), (0, 3), (1, 2), (1, 3)]))
    assert relations.tolist() == [Relation.COPY, Relation.APART, Relation.APART, Relation.COPY]
    assert describe(evidence[0].tobytes()).containment == 1


def test_evidence_of_format_1_still_reads():
    evidence = describe(bytes([250, 1, 204, 0, 1, 255, 255, 3, 1, 0, 16, 80, 112]))
    assert evidence.reason == "the shorter is a flash or an abridgement of the longer"
    assert (evidence.containment, evidence.headline_match, evidence.hours_apart) == (0.8, 1, 1)
    assert (evidence.shorter_words, evidence.longer_words) == (31, 127)
