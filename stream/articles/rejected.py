"""A record that is not a valid article. It costs that record alone."""

from typing import Literal

from newsfold.stream.errors import NewsfoldError

Reason = Literal["bad_encoding", "malformed", "no_text", "bad_id", "bad_field", "too_large"]

_QUOTED_CHARACTERS = 60


class Rejected(NewsfoldError):
    """`reason` is fit for a metric label. The message is for people, and is one printable line."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


class Unnamed(Rejected):
    """A deletion whose row does not say which article it means. Its message's key may."""


def undecodable() -> Rejected:
    return Rejected("bad_encoding", "the bytes are not valid text; name a file's encoding with --encoding")


def oversized(limit: int) -> Rejected:
    return Rejected("too_large", f"the record is larger than {limit:,} bytes (--max-article-bytes)")


def quoted(value: object) -> str:
    r"""A user's value, short and printable, for a message.

    >>> print(quoted("red\x1b[31m"))
    'red\x1b[31m'
    """
    text = str(value)
    return repr(text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "…")
