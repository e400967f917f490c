"""An article as a message for the input topic."""

from datetime import datetime, timedelta, timezone

import msgspec

from newsfold.stream.articles.article import Article, Deletion
from newsfold.stream.articles.decode import PLAIN_TEXT
from newsfold.stream.clock import EPOCH, MILLISECOND

_DAY = timedelta(days=1)


def encode(article: Article) -> bytes:
    """JSON that a Decoder with default settings reads back to an equal article.

    >>> encode(Article("7", text="Close it with </p>.", published_at=0, date_only=True))
    b'{"id":"7","text":"Close it with </p>.","published_at":"1970-01-01T00:00:00Z","content_type":"text/plain"}'
    """
    if isinstance(article, Deletion):
        return msgspec.json.encode({"id": article.id, "__deleted": True})
    record = {field: value for field, value in msgspec.structs.asdict(article).items() if value not in ("", None)}
    date_only = record.pop("date_only")
    if article.published_at is not None:
        record["published_at"] = _in_telling_zone(EPOCH + article.published_at * MILLISECOND, date_only)
    if article.updated_at is not None:
        record["updated_at"] = EPOCH + article.updated_at * MILLISECOND
    return msgspec.json.encode(record | {"content_type": PLAIN_TEXT})


def _in_telling_zone(moment: datetime, date_only: bool) -> datetime | str:
    """The moment in a zone where it is midnight if, and only if, it stands for a whole day."""
    since_midnight = (moment - EPOCH) % _DAY
    if date_only == (not since_midnight):
        return moment
    offset = (_DAY / 2 - since_midnight) % _DAY - _DAY / 2 if date_only else timedelta(hours=1)
    return moment.astimezone(timezone(offset)).isoformat()
