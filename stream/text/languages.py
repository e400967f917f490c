"""Which language an article is in, by CLD2."""

import pycld2

from newsfold.stream.articles.article import Article

SAMPLE = 200  # Characters of the headline and body. Detection takes time by the character.

# CLD2's codes that ISO 639 has withdrawn or never had. A script's code, such as zh-Hant, is cut at the hyphen.
_RENAMED = {"iw": "he", "jw": "jv", "un": None, "xx": None, "xxx": None, "zzp": None}


def language_of(article: Article) -> str | None:
    """The article's own word for it, or else the likeliest language.

    >>> language_of(Article("a", "Regjeringen vil ikke øke skatten på strøm")), language_of(Article("b", "3:1"))
    ('no', None)
    """
    if article.language:
        return article.language
    sample = f"{article.title[:SAMPLE]} {article.text[:SAMPLE]}"[:SAMPLE]
    try:
        found = pycld2.detect(sample, isPlainText=True, bestEffort=True)
    except pycld2.error:  # It refuses control characters and noncharacters.
        found = pycld2.detect("".join(filter(str.isprintable, sample)), isPlainText=True, bestEffort=True)
    code: str = found[2][0][1].partition("-")[0]
    return _RENAMED.get(code, code)
