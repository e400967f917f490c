"""Sketches outlive the process that made them, so they must be the same on any CPU and with any compiler.

If a change moves these values on purpose, it changes the stored format.
"""

from hashlib import sha256

import pytest

from newsfold.stream.articles.article import Article
from newsfold.stream.copies.settings import CopySettings
from newsfold.stream.copies.text import TextSimilarity
from tests.stream.copies.reports import FERRY, LANGUAGES

PUBLISHED_AT = 1_772_700_000_000
FLASH = ("Ferry returns", "The 9:15 ferry carried 1,200 people.")


@pytest.mark.parametrize(
    ("article", "first_band", "all_bands", "body"),
    [
        pytest.param(FLASH, 0x3C566FDD1E27, "d83f723295e133d5", "2de6d11ec3915321", id="flash"),
        pytest.param(FERRY, 0x4C6CD65CB20E, "bc7901b92c20e9dd", "d6114a459de3a971", id="report"),
        pytest.param(LANGUAGES["Japanese"][0], 0x92278B279EC9, "42289c03a3102860", "ed2912fdd38902a5", id="Japanese"),
        pytest.param(LANGUAGES["Thai"][0], 0x6B851DA28C3C, "f456b33114ac5a81", "b6a51a35d73fda86", id="Thai"),
    ],
)
def test_a_text_always_has_the_same_sketch(article, first_band, all_bands, body):
    bands, bodies = TextSimilarity(CopySettings()).sketch([Article("id", *article, PUBLISHED_AT)], 0)
    assert bands[0, 0] == first_band
    assert sha256(bands.astype("<u8").tobytes()).hexdigest()[:16] == all_bands
    assert sha256(bodies[0]).hexdigest()[:16] == body
