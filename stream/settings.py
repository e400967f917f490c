"""How a setting is declared. Its one declaration gives the flag, variable, TOML key, help and docs."""

from typing import Any, get_args

import msgspec


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """A group of settings, each written `name: Annotated[type, about("...")] = default`."""


def about(description: str, *, secret: bool = False, stored: bool = False, **limits: Any) -> msgspec.Meta:
    """Describe a setting.

    A `secret` is never printed. A `stored` setting shapes what is kept in Redis, so it is fixed when a
    namespace is made. `limits` are msgspec's constraints, such as `ge=1`.
    """
    return msgspec.Meta(description=description, extra={"secret": secret, "stored": stored}, **limits)


def declared(group: type[Settings]) -> dict[str, msgspec.Meta]:
    """What `about` says of each setting in a group."""
    return {field.name: get_args(field.type)[-1] for field in msgspec.structs.fields(group)}


def marked(group: type[Settings], mark: str) -> list[str]:
    """The names of a group's `secret` or `stored` settings."""
    return [name for name, meta in declared(group).items() if (meta.extra or {})[mark]]
