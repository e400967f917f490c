import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsfold.stream.articles.article import Article
from newsfold.stream.text.languages import language_of


@pytest.mark.parametrize(
    ("title", "language"),
    [
        ("The harbour was closed after the storm", "en"),
        ("Der Hafen bleibt nach dem Sturm geschlossen", "de"),
        ("Порт закрыли после шторма, сообщили в администрации", "ru"),
        ("颱風過後港口關閉", "zh"),
        ("港口關閉", "zh"),
        ("台風のため港が閉鎖された", "ja"),
        ("הנמל נסגר אחרי הסערה", "he"),
        ("The harbour\x00 was \x85closed after\ufffe the storm", "en"),
        ("3:1", None),
    ],
)
def test_a_language_is_named_by_its_iso_code(title, language):
    assert language_of(Article("a", title)) == language


def test_the_records_own_language_wins():
    assert language_of(Article("a", "The harbour was closed after the storm", language="cy")) == "cy"


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.text(), st.text())
def test_any_text_gets_a_code_or_none(title, text):
    assert (language_of(Article("a", title, text)) or "xx").isalpha()
