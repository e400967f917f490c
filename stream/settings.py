"""How a setting is declared. Its one declaration gives the flag, variable, TOML key, keyword argument and docs."""

import functools
import re
import types
from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

import msgspec

from newsfold.stream.errors import UsageError

UNITS = {"d": timedelta(days=1), "h": timedelta(hours=1), "m": timedelta(minutes=1), "s": timedelta(seconds=1)}


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """A group of settings, each written `name: Annotated[type, about("...")] = default`."""


Group = TypeVar("Group", bound=Settings)


def about(description: str, *, secret: bool = False, stored: bool = False, **limits: Any) -> msgspec.Meta:
    """Describe a setting.

    A `secret` is never printed. A `stored` setting shapes what is kept in Redis, so it is fixed when a
    namespace is made. `limits` are msgspec's constraints, such as `ge=1`.
    """
    return msgspec.Meta(description=description, extra={"secret": secret, "stored": stored}, **limits)


# Reading a class's annotations is slow, and a command's start would do it hundreds of times.
fields_of = functools.cache(msgspec.structs.fields)


def declared(group: type[Settings]) -> dict[str, msgspec.Meta]:
    """What `about` says of each setting in a group."""
    return {field.name: get_args(field.type)[-1] for field in fields_of(group)}


def marked(group: type[Settings], mark: str) -> list[str]:
    """The names of a group's `secret` or `stored` settings."""
    return [name for name, meta in declared(group).items() if (meta.extra or {})[mark]]


class Config:
    """The settings that were given, by name. Indexed by a group, it checks them and adds that group's defaults.

    >>> from newsfold.stream.articles.settings import InputSettings
    >>> Config({"field": {"text": "body"}})[InputSettings].field
    ('text=body',)
    """

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.given = {name: value for name, value in given.items() if value not in (None, ())}
        self._groups: dict[type[Settings], Any] = {}

    def __getitem__(self, group: type[Group]) -> Group:
        if group not in self._groups:
            fields = [field for field in fields_of(group) if field.name in self.given]
            self._groups[group] = group(**{field.name: _checked(field, self.given[field.name]) for field in fields})
        settings: Group = self._groups[group]
        return settings


def kind_of(field: msgspec.structs.FieldInfo) -> Any:
    """`int`, of `Annotated[int | None, about(...)]`."""
    kind = get_args(field.type)[0]
    return get_args(kind)[0] if get_origin(kind) in (Union, types.UnionType) else kind


def as_strings(value: Any) -> list[str]:
    """A repeatable setting's values, given as one, a list or a table."""
    if isinstance(value, Mapping):
        return [f"{key}={item}" for key, item in value.items()]
    return [str(item) for item in (value if isinstance(value, list | tuple) else [value])]


def refuse_unknown(names: Iterable[str], known: Collection[str], where: str) -> None:
    for name in names:
        if name not in known:
            import difflib

            hint = "".join(f"; did you mean {close}?" for close in difflib.get_close_matches(name, known, 1))
            raise UsageError(f"{where} has an unknown setting, {name}{hint}")


def _checked(field: msgspec.structs.FieldInfo, value: Any) -> Any:
    kind = kind_of(field)
    try:
        if kind is Path:
            return Path(value)
        if kind is timedelta:
            return _duration(value)
        return msgspec.convert(
            as_strings(value) if get_origin(kind) is tuple else value, Annotated[kind, *get_args(field.type)[1:]]
        )
    except (TypeError, ValueError) as error:
        problem = str(error).replace("`", "")
        raise UsageError(f"--{field.name.replace('_', '-')}: {problem[0].lower()}{problem[1:]}") from None


def _duration(value: Any) -> timedelta:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?)\s*([dhms])", str(value).strip())
    duration = float(match[1]) * UNITS[match[2]] if match else value
    if not isinstance(duration, timedelta) or duration <= timedelta(0):
        raise ValueError(f"{value!r} is not a duration such as 30d, 12h, 10m or 90s")
    return duration
