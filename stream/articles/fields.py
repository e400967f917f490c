"""Which of a record's keys holds which field of an article."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from newsfold.stream.articles.rejected import quoted
from newsfold.stream.errors import UsageError

KAFKA_KEY = "@key"
MISSING: Any = object()

# Each field's usual names, in ranks. A key is taken if it stands alone in the best rank that the record has.
_USUAL_NAMES = {
    "id": ["id", "articleid newsid docid documentid", "guid uuid 编号"],
    "title": ["title", "headline articletitle newstitle 标题 標題", "heading"],
    "text": [
        "text",
        "content body articlebody articletext articlecontent bodytext fulltext maintext 正文 内容 內容",
        "article html bodyhtml contenthtml",
        "description",
        "summary abstract",
    ],
    "published_at": [
        "publishedat",
        "published pubdate publishdate publisheddate publicationdate datepublished datepublish publishtime 发布时间",
        "date datetime 日期",
    ],
    "updated_at": ["updatedat", "updated modified modifiedat datemodified lastmodified 更新时间"],
    "source": ["source", "sourcename publisher publication outlet 来源 來源"],
    "url": ["url", "link articleurl weburl permalink 链接"],
    "label": ["label"],
    "content_type": ["contenttype"],
}
FIELDS = tuple(_USUAL_NAMES)
_RANKS = {
    name: (field, rank)
    for field, ranks in _USUAL_NAMES.items()
    for rank, names in enumerate(ranks)
    for name in names.split()
}
_LISTED_KEYS = 30


class Layout(NamedTuple):
    """Where the fields are, in records that have a given set of keys."""

    paths: dict[str, tuple[str, ...]]
    guessed: set[str]  # fields found under a name other than their own
    rivals: dict[str, list[str]]  # for each field that several keys could hold, those keys


def parse_mapping(specs: Iterable[str]) -> dict[str, str]:
    """Read the values of `--field`."""
    mapping = {}
    for spec in specs:
        field, equals, path = (part.strip() for part in spec.partition("="))
        if not equals or field not in FIELDS:
            raise UsageError(f"--field {quoted(spec)}: write FIELD=PATH, where FIELD is one of {', '.join(FIELDS)}")
        mapping[field] = path
    return mapping


def find_layout(keys: Sequence[str], mapping: dict[str, str]) -> Layout:
    """Place the mapped fields, then the others by their usual names.

    >>> find_layout([" Headline", "doc", "views"], {"text": "doc.body"}).paths
    {'text': ('doc', 'body'), 'title': (' Headline',)}
    """
    layout = Layout({}, set(), {})
    names = {key: _bare(key) for key in keys}
    for field, path in mapping.items():
        if path in ("", KAFKA_KEY):
            continue
        first, *rest = path.split(".")
        options: list[tuple[str, ...]] = [(path,)] if path in names else []
        options += [(first, *rest)] if first in names else []
        options += [(key,) for key in keys if names[key] and names[key] == _bare(path)]
        if options:
            layout.paths[field] = options[0]
        if len(options) > 1:
            layout.rivals[field] = [option[0] for option in options]

    taken = {path[0] for path in layout.paths.values()}
    claims: dict[str, list[tuple[int, str]]] = {}
    for key, name in names.items():
        field, rank = _RANKS.get(name, ("", 0))
        if field and field not in mapping and key not in taken:
            claims.setdefault(field, []).append((-1 if key == field else rank, key))
    for field, claimants in claims.items():
        (rank, key), *others = sorted(claimants)
        if others:
            layout.rivals[field] = [key, *(other for _, other in others)]
        if not others or others[0][0] > rank:
            layout.paths[field] = (key,)
            if rank > 0:
                layout.guessed.add(field)
    return layout


def follow(value: Any, path: Sequence[str]) -> Any:
    """What a path leads to, or MISSING. A number picks from a list."""
    for step in path:
        if isinstance(value, list):
            value = {str(place): item for place, item in enumerate(value)}
        if not isinstance(value, dict):
            return MISSING
        value = value.get(step, MISSING)
    return value


def listed(keys: Iterable[str]) -> str:
    """Key names, for a message."""
    names = list(keys)
    return ", ".join(map(quoted, names[:_LISTED_KEYS])) + (", …" if len(names) > _LISTED_KEYS else "") or "none"


def _bare(key: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", key)).casefold()
