"""What is stored of an article, and what becomes of that when its id is sent again."""

from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

from msgspec.structs import replace
from xxhash import xxh3_64_digest, xxh3_64_intdigest

from newsfold.state.graph.records import Content
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.sources import source_key
from newsfold.stream.results import Status

LABELS_REMEMBERED = 8
SOURCES_CACHED = 4096


def ref_of(article: Article) -> bytes:
    """Names this id with this title and text."""
    seed = xxh3_64_intdigest(f"{len(article.id)} {article.id}{article.title}".encode())
    return xxh3_64_digest(article.text.encode(), seed)


def contents_of(articles: Sequence[Article], refs: Sequence[bytes], times: Sequence[int], now: int) -> list[Content]:
    return [
        Content(
            ref.hex(),
            0,
            None,
            article.source,
            None,
            now,
            None if received == now else received,
            "",
            "",
            article.published_at,
            article.updated_at,
            article.label,
            None,
            None,
            (),
            article.language,
            _url_hash(article.url),
            article.date_only,
            _unusual_key(article.source),
        )
        for article, received, ref in zip(articles, times, refs, strict=True)
    ]


def compare(known: Content, content: Content) -> Status:
    """A record without a label says nothing of it: a crawler does not know what an editor has chosen."""

    def facts(c: Content) -> tuple[object, ...]:
        return c.ref, c.source, _url_of(c), c.published_at, c.updated_at, c.label or known.label

    if facts(known) == facts(content):
        return "unchanged"
    if known.updated_at is not None and content.updated_at is not None and content.updated_at < known.updated_at:
        return "stale"
    return "updated"


def sent_again(known: Content, content: Content) -> Content | None:
    """The known content, as of this message if that is later. A deletion that is read afterwards must know of it."""
    if known.position or content.position or content.received > known.received:
        return replace(known, stored_received=content.received, position=content.position)
    return None


def succeed(old: Content, content: Content, article: Article) -> None:
    """Carry over what an update does not change."""
    content.revision = old.revision + 1
    if content.published_at is None and old.published_at is None:
        content.stored_dated = old.dated
    content.earlier_labels = old.earlier_labels
    if old.label is not None and old.label != content.label and old.label not in old.earlier_labels:
        content.earlier_labels = (*old.earlier_labels, old.label)[-LABELS_REMEMBERED:]
    if content.ref == old.ref:
        content.stored_dated, content.stored_received = content.dated, content.received
        content.arrived, content.topic = old.arrived, old.topic
        content.language = content.language or old.language
        content.guess, content.confidence = old.guess, old.confidence
        if content.url_hash != old.url_hash:  # The sketch is not written again, so it cannot hold them.
            content.title, content.url, content.url_hash = article.title, article.url, 0


def fits_sketch(known: Content, content: Content) -> bool:
    """Whether a sketch that is made from this message would be the known content's."""
    return known.ref == content.ref and known.url_hash in (0, content.url_hash)


def counted_source(content: Content) -> str:
    """The same as `counted_source` in lua/records.lua."""
    return content.source_key or _lowered(content.source)


def _url_hash(url: str) -> int:
    return crc32(url.encode()) or 1


def _url_of(content: Content) -> int:
    return content.url_hash or _url_hash(content.url)


@lru_cache(SOURCES_CACHED)
def _unusual_key(source: str) -> str | None:
    return None if (key := source_key(source)) == _lowered(source) else key


def _lowered(source: str) -> str:
    """As Lua does it."""
    return source.encode().lower().decode()
