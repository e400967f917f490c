"""One feed: what is new in it, and when it may be asked again."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from urllib.parse import urlsplit

from xxhash import xxh3_64_intdigest

from newsfold.consumers.feeds.fetch import Reply, fetch
from newsfold.consumers.feeds.settings import FollowSettings
from newsfold.consumers.files.formats.feed import is_local, read_items
from newsfold.consumers.files.formats.markup_text import document_text
from newsfold.stream.articles.article import Article, Deletion
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.articles.settings import MAX_LENGTHS, InputSettings
from newsfold.stream.articles.values import overlong, parse_json
from newsfold.stream.errors import NewsfoldError

log = logging.getLogger(__name__)

LEAST_PUBLIC_SECONDS = 60
LONGEST_BACKOFF_SECONDS = 6 * 3600
LONGEST_RETRY_AFTER_SECONDS = 7 * 24 * 3600
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Subscription:
    def __init__(self, url: str, settings: FollowSettings, inputs: InputSettings) -> None:
        parts = urlsplit(url)
        self.host = parts.netloc.rpartition("@")[2]
        self.name = self.host + parts.path  # The rest of the URL may hold a secret.
        self.failures = 0  # in a row
        self.rest = settings.interval.total_seconds()  # before the next poll
        self._url = url
        self._settings = settings
        self._decoder = Decoder(inputs)
        self._conditions: dict[str, str] = {}
        self._seen: set[int] = set()  # A hash of each item in the last reply.
        self._is_public = False

    def poll(self) -> list[Article]:
        """The articles that are new or changed since the last poll. A failure is logged, and gives none."""
        asked_rest, articles = 0.0, []
        try:
            reply = fetch(self._url, self._conditions, self._settings)
            asked_rest, self._is_public = _retry_after(reply), reply.is_public
            if reply.status == HTTPStatus.OK:
                articles = self._news(reply)
                self._conditions = {
                    ask: " ".join(value.split()) for name, ask in _CONDITIONS.items() if (value := reply.headers[name])
                }
            elif reply.status != HTTPStatus.NOT_MODIFIED:
                raise NewsfoldError(f"it answers with status {reply.status}")
            self.failures = 0
        except Exception as error:  # Whatever a stranger's server sends costs only its own feed.
            self.failures += 1
            log.warning("%s: %s", self.name, error if isinstance(error, NewsfoldError) else repr(error))
        interval = max(self._settings.interval.total_seconds(), LEAST_PUBLIC_SECONDS * self._is_public)
        backoff = min(self.rest * 2, LONGEST_BACKOFF_SECONDS) if self.failures > 1 else 0
        self.rest = max(interval, backoff, asked_rest)
        return articles

    def _news(self, reply: Reply) -> list[Article]:
        news, seen, unreadable = [], set(), self._decoder.unreadable_dates
        for number, item in enumerate(self._items(reply), 1):
            mark = xxh3_64_intdigest(ascii(item).encode())
            seen.add(mark)
            if mark not in self._seen:
                try:
                    news.append(self._article(item))
                except Rejected as rejection:
                    log.warning("rejected %s, item %d: %s", self.name, number, rejection)
        if not unreadable and self._decoder.unreadable_dates:
            log.warning("%s: unreadable dates, such as %s", self.name, self._decoder.dates.first_unreadable)
        self._seen = seen
        return news

    def _items(self, reply: Reply) -> Iterator[object]:
        text = document_text(reply.body, default=reply.headers.get_content_charset())
        if not text.startswith(("{", "[")):
            return read_items(text, reply.url)
        document = parse_json(reply.body)
        items = document if isinstance(document, list) else self._decoder.records_in(document)
        if items == [document]:
            raise NewsfoldError("it is JSON, but holds no array of articles")
        return iter(items)

    def _article(self, item: object) -> Article:
        if isinstance(item, Rejected):
            raise item
        article = self._decoder.convert(item, "item")  # type: ignore[arg-type]
        if isinstance(article, Deletion):
            raise Rejected("malformed", "a feed may not delete articles")
        if is_local(article.id):
            article.id = f"{self.name}#{article.id}"
        if len(article.id) > MAX_LENGTHS["id"]:
            raise overlong("id")
        return article


def _retry_after(reply: Reply) -> float:
    """The seconds that the server asks to be left alone for, which it may give as a date."""
    value, seconds = reply.headers.get("Retry-After", "").strip(), 0.0
    with suppress(ValueError, OverflowError):
        if value.isdecimal():
            seconds = float(value)
        else:
            moment = parsedate_to_datetime(value)
            seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return min(seconds, LONGEST_RETRY_AFTER_SECONDS)
