"""A record's bytes to an article, or to the reason why it is none."""

import re
from functools import lru_cache, partial
from operator import attrgetter, itemgetter
from typing import Any

import msgspec
from xxhash import xxh3_64_hexdigest

from newsfold.stream.articles.article import Article
from newsfold.stream.articles.dates import Dates
from newsfold.stream.articles.fields import FIELDS, KAFKA_KEY, MISSING, find_layout, follow, listed, parse_mapping
from newsfold.stream.articles.markup import plain_text
from newsfold.stream.articles.rejected import Rejected, oversized
from newsfold.stream.articles.settings import MAX_LENGTHS, InputSettings
from newsfold.stream.articles.values import as_string, mend, overlong, parse_object

PLAIN_TEXT = "text/plain"

_DATES = ("published_at", "updated_at")
_HOST = re.compile(r"\s*(?:[A-Za-z]+:)?//(?:[^/?#@]*@)?(\[[^\]/]+\]|[^/?#:\s]+)")
_MAX_LEARNED_KEYS = 200
_CACHED_LAYOUTS = 64
_fields_of = attrgetter(*FIELDS)
_MAX_ID, _MAX_URL, _MAX_TITLE, _MAX_SOURCE, _MAX_LABEL = itemgetter("id", "url", "title", "source", "label")(
    MAX_LENGTHS
)


class Decoder:
    """Reads the records of a stream.

    The first record with a new key is read the general way, which finds the fields by their names. That
    teaches a typed decoder, which reads the clean records after it in one call, to the same effect.

    >>> article = Decoder(InputSettings()).decode(b'{"link": "https://wire.example/7", "Body": "Rain."}', "feed/0/1")
    >>> article.id, article.source, article.text
    ('https://wire.example/7', 'wire.example', 'Rain.')
    """

    def __init__(self, settings: InputSettings) -> None:
        self.mapping = parse_mapping(settings.field)
        self.dates = Dates(settings.timezone, settings.date_format)
        self.keys: dict[str, None] = {}  # those met so far, in order
        self.found: set[str] = set()  # the fields that some record has had
        self._max_bytes = settings.max_article_bytes
        self._from_key = [field for field, path in self.mapping.items() if path == KAFKA_KEY]
        self._layout = lru_cache(_CACHED_LAYOUTS)(partial(find_layout, mapping=self.mapping))
        self._typed: msgspec.json.Decoder[Any] | None = None

    @property
    def unreadable_dates(self) -> int:
        return self.dates.unreadable

    def decode(self, raw: bytes, position: str, key: bytes | None = None) -> Article:
        """Raises Rejected. `position` names the record's place in its stream, for a record that has no id."""
        if len(raw) > self._max_bytes:
            raise oversized(self._max_bytes)
        try:
            values = _fields_of(self._typed.decode(raw)) if self._typed else None
        except (ValueError, RecursionError):
            values = None
        name, title, text, published, updated, source, url, label, content_type = values or self._pick(raw, key)

        title, text, url = title or "", text or "", url.strip() if url else ""
        if content_type != PLAIN_TEXT:
            if "<" in text or "&" in text:
                text = plain_text(text)
            if "<" in title or "&" in title:
                title = plain_text(title)
        if (not text or text.isspace()) and not title.strip():
            raise _no_text(parse_object(raw))

        name = "" if name is None else str(name)
        if not name or name.isspace():
            name = self._stand_in_id(url, position, title + text)
        source = (source and source.strip()) or (_host(url) if url else "")
        label = (label and label.strip()) or None
        article = Article(name, title, text, None, None, source, url, label)
        if (
            len(name) > _MAX_ID
            or len(url) > _MAX_URL
            or len(title) > _MAX_TITLE
            or len(source) > _MAX_SOURCE
            or (label and len(label) > _MAX_LABEL)
        ):
            raise next(overlong(f) for f, most in MAX_LENGTHS.items() if len(getattr(article, f) or "") > most)
        if published is not None:
            article.published_at = self.dates.read(published)
        if updated is not None:
            article.updated_at = self.dates.read(updated)
        return article

    def _stand_in_id(self, url: str, position: str, content: str) -> str:
        if path := self.mapping.get("id"):
            raise Rejected("bad_id", f"the record has no id at {path!r} (--field id={path})")
        return url or f"{mend(position)}-{xxh3_64_hexdigest(content.encode())[:12]}"

    def _pick(self, raw: bytes, key: bytes | None) -> tuple[Any, ...]:
        """The value of each of FIELDS, in any record."""
        record = parse_object(raw)
        if not record.keys() <= self.keys.keys() and len(self.keys.keys() | record.keys()) <= _MAX_LEARNED_KEYS:
            self.keys |= dict.fromkeys(map(mend, record))
            self._learn()
        layout = self._layout(tuple(record))
        if "text" in layout.rivals and "text" not in layout.paths:
            rivals = listed(layout.rivals["text"])
            raise Rejected("no_text", f"the text could be any of {rivals}; choose with --field text=NAME")

        values = {
            field: value for field, path in layout.paths.items() if (value := follow(record, path)) is not MISSING
        }
        if key is not None:
            values |= dict.fromkeys(self._from_key, key.decode(errors="surrogateescape"))
        self.found.update(values)
        for field, value in values.items():
            try:
                values[field] = value if field in _DATES else as_string(field, value)
            except Rejected:
                # A key that only has a usual name, and holds something else, is one more unknown field.
                if field != "content_type" and (field == "text" or field not in layout.guessed or type(value) is str):
                    raise
                values[field] = None
        return tuple(map(values.get, FIELDS))

    def _learn(self) -> None:
        """Build the typed decoder. It must fail on any record that `_pick` could read differently."""
        layout = self._layout(tuple(self.keys))
        names = {field: path[0] for field, path in layout.paths.items()}
        nested = any(len(path) > 1 for path in layout.paths.values())
        self._typed = None
        if nested or self._from_key or not layout.rivals.keys() <= names.keys():
            return
        others = {f"other{n}": key for n, key in enumerate(self.keys) if key not in names.values()}
        fields: list[Any] = []
        for field in FIELDS:
            kind = Any if field in _DATES else str | int | None if field == "id" else str | None
            if field not in names:
                kind = None  # a placeholder, under a name that no record has shown
            fields.append((field, kind) if field in layout.rivals else (field, kind, None))
        absent = {field: f"absent {field}" for field in FIELDS if field not in names}
        try:
            record = msgspec.defstruct(
                "Record",
                fields + [(name, Any, None) for name in others],
                rename=names | others | absent,
                kw_only=True,
                forbid_unknown_fields=True,
                gc=False,
            )
        except ValueError:  # msgspec cannot name a key that has a quote in it, nor one key twice
            return
        self._typed = msgspec.json.Decoder(record)


def _no_text(record: dict[str, Any]) -> Rejected:
    problem = f"no title or text among the fields {listed(record)}; name one with --field text=NAME"
    if lists := [key for key, value in record.items() if isinstance(value, list) and value and type(value[0]) is dict]:
        problem += f". If {listed(lists[:1])} holds the articles, save that array alone"
    return Rejected("no_text", problem)


def _host(url: str) -> str:
    match = _HOST.match(url)
    return match[1].lower() if match else ""
