"""A record to an article or a deletion, or to the reason why it is neither."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count, takewhile
from operator import itemgetter
from typing import Any

import msgspec
from msgspec.structs import astuple
from xxhash import xxh3_64_hexdigest

from newsfold.stream.articles.article import Article, Deletion
from newsfold.stream.articles.dates import Dates
from newsfold.stream.articles.envelopes import MOST_WRAPPINGS, USUAL_ARRAYS, Record, find_array, unwrap
from newsfold.stream.articles.fields import KAFKA_KEY, listed, parse_mapping
from newsfold.stream.articles.languages import language_code
from newsfold.stream.articles.markup import plain_text
from newsfold.stream.articles.names import FIELDS
from newsfold.stream.articles.picker import Picker
from newsfold.stream.articles.python_values import without_gaps
from newsfold.stream.articles.rejected import Rejected, Unnamed, oversized, quoted
from newsfold.stream.articles.settings import MAX_LENGTHS, InputSettings
from newsfold.stream.articles.sources import GOOGLE_NEWS, publisher_in, site_of, source_name
from newsfold.stream.articles.values import as_string, mend, overlong, parse_object, without_brackets

PLAIN_TEXT = "text/plain"

_MOST_BYTES_A_CHARACTER = 4
_own_fields = itemgetter(slice(len(FIELDS)))
_MAX_ID, _MAX_URL, _MAX_TITLE, _MAX_SOURCE, _MAX_LABEL = itemgetter("id", "url", "title", "source", "label")(
    MAX_LENGTHS
)


class Decoder:
    """Reads one stream, on one thread at a time. A record gives an Article or a Deletion, or raises Rejected.

    A record's `position`, after the decoder's `prefix`, names its place in the stream, for a record that has no id.

    >>> article = Decoder(InputSettings()).decode(b'{"link": "https://wire.example/7", "Body": "Rain."}', "feed/0/1")
    >>> article.id, article.source, article.text
    ('https://wire.example/7', 'wire.example', 'Rain.')
    >>> type(Decoder(InputSettings()).convert({"id": 7, "__deleted": True}, 1)).__name__
    'Deletion'
    """

    def __init__(self, settings: InputSettings) -> None:
        self.mapping = parse_mapping(settings.field)
        self.dates = Dates(settings.timezone, settings.date_format)
        self.picker = Picker(self.mapping)
        self.prefix = ""
        self.has_dates = False  # Whether any article had a publication date.
        self.max_bytes = settings.max_article_bytes
        self._from_key = [field for field, path in self.mapping.items() if path == KAFKA_KEY]
        self._mapped_keys = {path.partition(".")[0] for path in self.mapping.values()}
        self._shape: Any = None
        self._typed: Any = None

    @property
    def unreadable_dates(self) -> int:
        return self.dates.unreadable

    def decode(self, raw: bytes, position: object, key: bytes | None = None) -> Article:
        """Read a record in JSON. `key` is that of its Kafka message."""
        if len(raw) > self.max_bytes:
            raise oversized(self.max_bytes)
        try:
            article = self._typed and self._article(_own_fields(astuple(self._typed(raw))), position)
        except (ValueError, RecursionError):
            article = None
        return article or self._read(parse_object(raw), position, key)

    def decode_clean(self, lines: Iterable[bytes], first: int) -> list[Article]:
        """As `decode`, for lines within the size limit, and faster. It stops before the first one that is unusual."""
        articles: list[Any] = []
        if self._typed:
            values = map(_own_fields, map(astuple, map(self._typed, lines)))
            with suppress(ValueError, RecursionError, Rejected):
                articles.extend(takewhile(bool, map(self._article, values, count(first))))
        return articles

    def convert(self, record: Mapping[Any, Any], position: object, key: bytes | None = None) -> Article:
        """Read a mapping as its JSON would be read. Only its title and text count towards the size limit."""
        article = self._shape and (self._fitted(record, position) or self._fitted(without_gaps(record), position))
        if not article:
            if not isinstance(record, Mapping):
                raise Rejected("malformed", f"a record must be a mapping, not {type(record).__name__}")
            article = self._read({str(name): value for name, value in record.items()}, position, key)
        may_be_oversized = (len(article.title) + len(article.text)) * _MOST_BYTES_A_CHARACTER > self.max_bytes
        if may_be_oversized and len((article.title + article.text).encode()) > self.max_bytes:
            raise oversized(self.max_bytes)
        return article

    def records_in(self, record: Any, depth: int = MOST_WRAPPINGS) -> list[Any]:
        """The articles of an API response or a feed; or else the record itself. Raises Rejected if it is unclear."""
        found = find_array(record, self.mapping) if depth and isinstance(record, Mapping) else None
        return [inner for item in found[1] for inner in self.records_in(item, depth - 1)] if found else [record]

    def deletion(self, row: Record, key: bytes | None = None) -> Deletion:
        """The deletion of the article that a row names, such as a change event's last row or its key."""
        if "id" in self._from_key and key is not None:
            return Deletion(_checked(as_string("id", key.decode(errors="surrogateescape"))))
        values = self.picker.pick(row, ("id", "url"))
        name = values.get("id", "")
        if not name.strip() and (path := self.mapping.get("id")):
            name = as_string("id", row.get(path.rpartition(".")[2]))
        elif not name.strip():
            name = values.get("url", "").strip()
        if not name.strip():
            raise Unnamed("bad_id", f"the deletion has no id among {listed(row)}; name it with --field id=NAME")
        return Deletion(_checked(name))

    def _fitted(self, record: object, position: object) -> Article | None:
        try:
            values = _own_fields(astuple(msgspec.convert(record, self._shape)))
            for value in values:
                if isinstance(value, str) and not (type(value) is str and (value.isascii() or value.encode())):
                    return None  # A subclass. A lone surrogate raises.
            return self._article(values, position)
        except (ValueError, TypeError):
            return None

    def _read(self, record: Record, position: object, key: bytes | None) -> Article:
        """The general way, which finds the fields by their names."""
        row, deleted = unwrap(record, self._mapped_keys)
        if deleted:
            return self.deletion(row, key)
        if row is not record and self._shape and (article := self._fitted(row, position)):
            return article
        may_hold_many = not USUAL_ARRAYS.isdisjoint(row) or not self.picker.names_an_article(row)
        if may_hold_many and (found := find_array(row, self.mapping)):
            raise Rejected("malformed", f"the record holds many articles, in {quoted(found[0])}; send each on its own")
        values = self.picker.pick(row)
        if self.picker.shape is not self._shape and not self._from_key:
            self._shape = self.picker.shape
            self._typed = self._shape and msgspec.json.Decoder(self._shape).decode
        if key is not None:
            values |= {field: as_string(field, key.decode(errors="surrogateescape")) for field in self._from_key}
        if article := self._article(tuple(map(values.get, FIELDS)), position):
            return article
        raise Rejected("no_text", f"no title or text among the fields {listed(row)}; name one with --field text=NAME")

    def _article(self, values: tuple[Any, ...], position: object) -> Article | None:
        """None if there is no title and no text. This runs for every record, so it calls as little as it can."""
        name, title, text, published, updated, source, url, label, language, content_type = values
        title, text, url = title or "", text or "", url.strip() if url else ""
        if content_type != PLAIN_TEXT:
            if text and text[-1] == "]":
                text = without_brackets(text)
            if "<" in text or "&" in text:
                text = plain_text(text)
            if "<" in title or "&" in title:
                title = plain_text(title)
        if (not title or title.isspace()) and (not text or text.isspace()):
            return None

        if type(name) is not str:
            name = "" if name is None else str(name)
        if not name or name.isspace():
            name = self._stand_in_id(url, position, title + text)
        source = (source and source_name(source)) or (site_of(url) if url else "")
        if source in GOOGLE_NEWS:
            source = publisher_in(title)[:_MAX_SOURCE].strip() or source
        label = (label and label.strip()) or None
        if len(name) > _MAX_ID or len(url) > _MAX_URL or len(title) > _MAX_TITLE or len(source) > _MAX_SOURCE:
            lengths = {"id": name, "url": url, "title": title, "source": source}
            raise next(overlong(field) for field, value in lengths.items() if len(value) > MAX_LENGTHS[field])
        if label and len(label) > _MAX_LABEL:
            raise overlong("label")
        date_only = False
        if published is not None and (published := self.dates.read(published)) is not None:
            self.has_dates, date_only = True, self.dates.was_midnight
        if updated is not None:
            updated = self.dates.read(updated, counter=True)
        language = language_code(language) if language else None
        return Article(name, title, text, published, updated, source, url, label, language, date_only)

    def _stand_in_id(self, url: str, position: object, content: str) -> str:
        if path := self.mapping.get("id"):
            raise Rejected("bad_id", f"the record has no id at {path!r} (--field id={path})")
        return url or f"{mend(f'{self.prefix}{position}')}-{xxh3_64_hexdigest(content.encode())[:12]}"


def _checked(id: str) -> str:
    if len(id) > _MAX_ID:
        raise overlong("id")
    return id
