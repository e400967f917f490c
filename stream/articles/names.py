"""What a key's name says that it holds, in the major languages and in the exports of news services."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

FIELDS = ("id", "title", "text", "published_at", "updated_at", "source", "url", "label", "language", "content_type")

# Added to the rank of a name that has other words beside it, so that a name that stands alone comes first.
QUALIFIED, CONTAINED = 10, 20
_BODY_RANK = 2  # Of the texts: the last that names a plain body.
_SITE_RANK = 3  # Of the sources: those that name a site.
_LONGEST_NAME = 100  # Normalizing is quadratic in a run of combining marks.
_MOST_WORDS, _LONGEST_PHRASE = 4, 30  # More is a sentence, and no name.
_CACHED_NAMES = 4096

_WORD_BREAK = re.compile(r"[\s_\-.:/'’]+|(?<=[a-z])(?=[A-Z])")
_REMARK = re.compile(r"\(.*\)|\[.*\]")
# Words that leave a name's meaning as it is: "story_body", "Titre de l'article", "新闻标题".
_FILLER = (
    r"article|articles|news|story|post|item|entry|doc|document|web|full|main|raw|clean|cleaned|original|the|of|de|del"
    r"|du|des|der|la|l|da|do|di|della|dell|artikel|artikels|nachricht|noticia|notícia|artículo|articulo|artigo"
    r"|articolo|notizia|haber|berita|bài|viết|новости|статьи|الخبر|المقال"
)
_JOINED_FILLER = "^(?:artikel|news|article)|新闻|新聞|文章|资讯|报道|原文|記事|ニュース|기사|뉴스|원문|の"
# Words with which a name is about something else: "title_length", "image_text", "副标题".
_OTHER_THING = (
    r"\b(?:id|type|url|link|len|length|count|words?|size|hash|score|sentiment|lang|language|image|img|photo|video|alt"
    r"|author|user|comments?|source|feed|site|section|category|sub|date|time|has|is|tokens|embedding|vector)\b"
    "|[副子小图圖数數]|评论|評論|作者|类|類|长度|栏目|链接|画像|サブ|부제|소제|댓글|사진|이미지|길이|분류"
)


class Meaning(NamedTuple):
    field: str
    rank: int
    order: int
    # The fields whose presence makes the name too weak a sign: `domain` beside a URL may well be "sports".
    unless: tuple[Literal["url", "title", "text"], ...] = ()


def meaning(key: str) -> Meaning | None:
    """
    >>> [meaning(key).field for key in ("Published at", "新闻标题", "기사 본문", "Titre de l'article", "tweet_text")]
    ['published_at', 'title', 'text', 'title', 'text']
    >>> meaning("title_length"), meaning("副标题"), meaning("image_url")
    (None, None, None)
    """
    return _meaning(key) if len(key) <= _LONGEST_NAME else None


@lru_cache(_CACHED_NAMES)
def _meaning(key: str) -> Meaning | None:
    if place := _usual_names().get(bare(key)):
        field, rank, order = place
        weak = field == "source" and rank == _SITE_RANK
        return Meaning(field, -1 if key == field else rank, order, ("url",) if weak else ())
    words = words_of(key)
    core = re.sub(_JOINED_FILLER, "", bare("".join(word for word in words if not re.fullmatch(_FILLER, word))))
    if (place := _usual_names().get(core)) and place[0] not in ("id", "label", "content_type"):
        field, rank, order = place
        # A body under a longer name is still a better text than a summary.
        return Meaning(field, _BODY_RANK if field == "text" and rank <= _BODY_RANK else rank + QUALIFIED, order)
    if len(words) > _MOST_WORDS or len(core) > _LONGEST_PHRASE or re.search(_OTHER_THING, " ".join(words)):
        return None
    endings = [] if core.isascii() else [core[start:] for start in range(len(core)) if core[start] >= "\u3040"]
    for name in [*endings, *reversed(words)]:
        if (place := _usual_names().get(name)) and place[0] in ("title", "text") and name not in ("article", "html"):
            return Meaning(place[0], place[1] + CONTAINED, place[2], () if name in endings else ("title", "text"))
    return None


@cache
def _usual_names() -> dict[str, tuple[str, int, int]]:
    """Each name's field, rank and place in that rank. A line of the table is one rank, and better ones come first.

    A new name for the id would change the ids of articles that are stored.
    """
    table = unicodedata.normalize("NFKC", Path(__file__).with_name("names.txt").read_text("utf-8")).casefold()
    lines = [line.split(": ") for line in table.splitlines()]
    return {
        name: (field, rank, order)
        for field in FIELDS
        for rank, names in enumerate(names for owner, names in lines if owner == field)
        for order, name in enumerate(names.split())
    }


def bare(key: str) -> str:
    """A name without its case, spaces and punctuation."""
    name = unicodedata.normalize("NFKC", key[:_LONGEST_NAME]).casefold()
    return "".join(character for character in name if unicodedata.category(character)[0] in "LMN")


def words_of(key: str) -> list[str]:
    name = _REMARK.sub("", unicodedata.normalize("NFKC", key[:_LONGEST_NAME]))
    return [word.casefold() for word in _WORD_BREAK.split(name) if word]
