"""How a setting is declared. Its one declaration gives the flag, variable, TOML key, help and docs."""

from typing import Any

import msgspec


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """A group of settings, each written `name: Annotated[type, about("...")] = default`."""


def about(description: str, *, secret: bool = False, stored: bool = False, **limits: Any) -> msgspec.Meta:
    """Describe a setting.

    A `secret` is never printed. A `stored` setting shapes what is kept in Redis, so it is fixed when a
    namespace is made. `limits` are msgspec's constraints, such as `ge=1`.
    """
    return msgspec.Meta(description=description, extra={"secret": secret, "stored": stored}, **limits)
