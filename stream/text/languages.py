"""Which language an article is in, by CLD2."""

import re

import pycld2

from newsfold.stream.articles.article import Article

# Characters of the headline and body. Detection takes time by the character, so the long sample is for doubtful cases.
SHORT_SAMPLE, LONG_SAMPLE = 160, 1000

# CLD2's codes that ISO 639 has withdrawn or never had. A script's code, such as zh-Hant, is cut at the hyphen.
_RENAMED = {"iw": "he", "jw": "jv", "un": None, "xx": None, "zzp": None}
_KANA = re.compile("[ぁ-ゖァ-ヺ]")


def language_of(article: Article) -> str | None:
    """The article's own word for it, or else the likeliest language.

    >>> language_of(Article("a", "Regjeringen vil ikke øke skatten på strøm")), language_of(Article("b", "3:1"))
    ('no', None)
    """
    if article.language:
        return article.language
    text = f"{article.title[:LONG_SAMPLE]} {article.text[:LONG_SAMPLE]}"
    code = _detect(text[:SHORT_SAMPLE], guess=False) or _detect(text, guess=True)
    # CLD2 takes some Chinese headlines for Japanese, which is hardly ever written without kana.
    return "zh" if code == "ja" and not _KANA.search(text) else code


def _detect(text: str, *, guess: bool) -> str | None:
    try:
        reliable, _, found = pycld2.detect(text, isPlainText=True, bestEffort=guess)
    except pycld2.error:  # It refuses control characters and noncharacters.
        reliable, _, found = pycld2.detect("".join(filter(str.isprintable, text)), isPlainText=True, bestEffort=guess)
    code: str = found[0][1].partition("-")[0]
    return _RENAMED.get(code, code) if reliable or guess else None
