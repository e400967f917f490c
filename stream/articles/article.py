"""The record that passes through every step."""

import msgspec

BATCH_BYTES = 16 << 20  # A batch of articles ends here, however few they are.


class Article(msgspec.Struct, gc=False):
    """A valid article. Strings are plain text that encodes to UTF-8; times are epoch milliseconds."""

    id: str
    title: str = ""
    text: str = ""
    published_at: int | None = None
    updated_at: int | None = None
    source: str = ""
    url: str = ""
    label: str | None = None
    language: str | None = None  # An ISO 639 code, if the record gave one.
    date_only: bool = False  # `published_at` tells the day alone: it was given as a date, or as midnight.


class Deletion(Article, gc=False):
    """A record that asks for the article with its id to be deleted. It has no other field."""
