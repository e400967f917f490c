"""Takes each field's value out of a record, and learns to do so in one call for the records that follow."""

import re
from functools import lru_cache
from typing import Annotated, Any, Literal

import msgspec

from newsfold.stream.articles.date_columns import holds_date
from newsfold.stream.articles.envelopes import DELETED, ENVELOPE_KEYS, LAST_BODY_RANK, USUAL_ARRAYS, Record
from newsfold.stream.articles.fields import MISSING, Place, Places, find_places, follow, listed
from newsfold.stream.articles.names import FIELDS, meaning
from newsfold.stream.articles.python_values import as_json
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.articles.values import as_string, mend

_DATES = ("published_at", "updated_at")
_NEVER_AT_FAULT = ("content_type", "language")
_LAST_FIRM_RANK = 0  # A key of a later rank only has a usual name, and may hold something else.
_MAX_LEARNED_KEYS = 500
_GAPS = ("", "-", "N/A", "n/a", "NA", "nan", "NaN", "NaT", "null", "NULL", "None", "unknown")
_CACHED_PLACES = 64
# NewsData's free plan puts this in every article, beside a true description.
_WITHHELD = "ONLY AVAILABLE IN "
_Filled = Annotated[str, msgspec.Meta(min_length=1)]
_FilledText = Annotated[str, msgspec.Meta(pattern=rf"\A(?!{re.escape(_WITHHELD)})[\s\S]")]


class Picker:
    """`shape` is a struct whose first fields are FIELDS. A record that fits it reads just as `pick` would read it."""

    def __init__(self, mapping: dict[str, str]) -> None:
        self.keys: dict[str, bool | None] = {}  # Those met so far, and whether each one's first value was a date.
        self.found: dict[str, Place] = {}  # The fields that some record has had.
        self.shape: Any = None
        self._mapping = mapping
        self._places = lru_cache(_CACHED_PLACES)(self._find_places)

    @property
    def dated(self) -> list[str]:
        return [key for key, is_date in self.keys.items() if is_date]

    def names_an_article(self, record: Record) -> bool:
        """Whether it has a key for a title or a text. Nothing is learned from it."""
        return self._places(tuple(record)).hold_an_article

    def pick(self, record: Record, fields: tuple[str, ...] = FIELDS) -> dict[str, Any]:
        """Those of the fields that the record has: a string, or a date as it was given."""
        self._learn(record)
        places = self._places(tuple(record))
        if "text" in fields and places.rivals:
            texts = {as_string("text", as_json(record[key])) for key in places.rivals}
            if len(texts - {""}) > 1:
                problem = f"the text could be any of {listed(places.rivals)}; choose with --field text=NAME"
                raise Rejected("no_text", problem)
        values = {field: self._best(record, field, options) for field, options in places.of.items() if field in fields}
        return {field: value for field, value in values.items() if value is not None}

    def _find_places(self, keys: tuple[str, ...]) -> Places:
        return find_places(keys, self._mapping, self.dated)

    def _best(self, record: Record, field: str, places: list[Place]) -> Any:
        """The value in the best place that is not empty."""
        for place in places:
            if (value := follow(record, place.path)) is not MISSING:
                self.found.setdefault(field, place)
                value = _value(field, value, place)
                is_withheld = field == "text" and len(places) > 1 and (value or "").startswith(_WITHHELD)
                if value is not None and value != "" and not is_withheld:
                    return value
        return None

    def _learn(self, record: Record) -> None:
        news = [key for key in record if self.keys.get(key) is None]
        if not news or len(self.keys.keys() | news) > _MAX_LEARNED_KEYS:
            return
        known = {key: _is_date(key, record[key]) for key in news if key == mend(key)}
        if not known.items() <= self.keys.items():
            self.keys |= known
            self._places.cache_clear()
            self.shape = self._shape()

    def _shape(self) -> Any:
        places = self._places(tuple(self.keys))
        nested = any(len(place.path) > 1 for options in places.of.values() for place in options)
        if nested or places.rivals:
            return None
        names = {field: places.key(field) if field in places.of else f"absent {field}" for field in FIELDS}
        others = {f"other{n}": key for n, key in enumerate(self.keys) if key not in names.values()}
        kinds = {field: _kind(field, len(places.of.get(field, ()))) for field in FIELDS}
        kinds |= {name: self._other_kind(key) for name, key in others.items()}
        names |= others
        needed = places.decisive | {places.key(field) for field, options in places.of.items() if len(options) > 1}
        fields: list[Any] = [(n, kind) if names[n] in needed else (n, kind, None) for n, kind in kinds.items()]
        try:
            return msgspec.defstruct("Shape", fields, rename=names, kw_only=True, forbid_unknown_fields=True, gc=False)
        except ValueError:  # msgspec cannot name a key that has a quote in it, nor one key twice
            return None

    def _other_kind(self, key: str) -> Any:
        if key == DELETED:
            return Literal["false", "False", ""] | None
        if self.keys[key] is None:  # Its first value will tell whether it holds dates.
            return Literal[_GAPS] | None
        if key in ENVELOPE_KEYS:
            return str | float | bool | None
        return str | float | bool | dict[str, Any] | None if key in USUAL_ARRAYS else Any


def _kind(field: str, places: int) -> Any:
    """With several places, a record that leaves the best one empty must not fit."""
    if not places:
        return None
    if places > 1:
        return _FilledText if field == "text" else _Filled | int if field in ("id", *_DATES) else _Filled
    return Any if field in _DATES else str | int | None if field == "id" else str | None


def _is_date(key: str, value: Any) -> bool | None:
    """None while there is no telling."""
    if meaning(key) or isinstance(value, dict | list | bytes):
        return False
    value = as_json(value, depth=0)
    return None if value is None or value in _GAPS else holds_date(key, value)


def _value(field: str, value: Any, place: Place) -> Any:
    try:
        value = as_json(value)
        return value if field in _DATES else as_string(field, value)
    except Rejected as rejection:
        firm = place.rank <= _LAST_FIRM_RANK or (field == "text" and place.rank <= LAST_BODY_RANK) or type(value) is str
        if field not in _NEVER_AT_FAULT and (firm or rejection.reason == "bad_encoding"):
            raise
        return None
