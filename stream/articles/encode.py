"""An article as a message for the input topic."""

import msgspec

from newsfold.stream.articles.article import Article
from newsfold.stream.articles.dates import EPOCH, MILLISECOND
from newsfold.stream.articles.decode import PLAIN_TEXT


def encode(article: Article) -> bytes:
    """JSON that a Decoder with default settings reads back to an equal article.

    >>> encode(Article("7", text="Close it with </p>.", published_at=0))
    b'{"id":"7","text":"Close it with </p>.","published_at":"1970-01-01T00:00:00Z","content_type":"text/plain"}'
    """
    record = {field: value for field, value in msgspec.structs.asdict(article).items() if value not in ("", None)}
    for field in record.keys() & {"published_at", "updated_at"}:
        record[field] = EPOCH + record[field] * MILLISECOND
    return msgspec.json.encode(record | {"content_type": PLAIN_TEXT})
