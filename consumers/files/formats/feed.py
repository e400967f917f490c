"""RSS and Atom, through feedparser. An item's number stands for its line."""

import io
import re
import sys
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

import feedparser
import msgspec

from newsfold.consumers.files.formats.markup_text import UNDECODED, document_text, refuse_entities
from newsfold.consumers.files.input_file import InputFile, Records
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.rejected import Rejected, undecodable
from newsfold.stream.articles.sources import site_of
from newsfold.stream.errors import NewsfoldError

_CHARACTER = re.compile(r"&#(?:(\d{5,20})|[xX]([0-9a-fA-F]{4,20}));")
_SURROGATES = range(0xD800, 0xE000)
_ITEM_END = re.compile(r"(?s).*</(?:\w+:)?(?:item|entry)\s*>")
_FEED_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF|channel)\s*>")

Item = dict[str, Any]


def read(file: InputFile, stream: io.BufferedReader, decoder: Decoder) -> Records:
    data = file.whole(stream)
    try:
        items = list(read_items(document_text(data, file.settings.encoding))) if data.strip() else []
    except NewsfoldError as error:
        raise file.failure(error) from None
    for number, item in enumerate(items, 1):
        if isinstance(item, dict) and is_local(guid := item["id"]):
            site = site_of(item["url"] or "") or item["feed"] or ""
            if file.sites_of_ids.setdefault(guid, site) != site:
                item["id"] = f"{site}:{guid}"
        yield number, item if isinstance(item, Rejected) else msgspec.json.encode(item)


def is_local(id: str | None) -> bool:
    """Whether another site may well have the same id, as with "1042"."""
    return bool(id) and ":" not in str(id)


def read_items(xml: str, url: str = "") -> Iterator[Item | Rejected]:
    """Each item as a record. `url` is the feed's own, for relative links. Raises NewsfoldError if it is no feed."""
    refuse_entities(xml)
    xml = _CHARACTER.sub(_valid_character, xml)
    # feedparser would take an item that is cut short for a whole one.
    items_end = match.end() if (match := _ITEM_END.match(xml)) else 0
    is_cut = not _FEED_END.search(xml, items_end)
    parsed = _parse(xml[:items_end] if is_cut and items_end else xml)
    if not parsed.get("version") and not parsed.entries:
        raise NewsfoldError("it is neither RSS nor Atom")
    for entry in parsed.entries if items_end or not is_cut else ():
        item = _item(entry, parsed.feed, url)
        yield undecodable() if any(UNDECODED in (value or "") for key, value in item.items() if key != "feed") else item
    if is_cut and (parsed.entries or not xml.rstrip().endswith("/>")):
        yield Rejected("malformed", "the feed is cut short")


def _parse(xml: str) -> Any:
    try:
        # A stream, since feedparser takes text for a path or a URL. The decoder strips the HTML, so it need not.
        return feedparser.parse(
            io.BytesIO(xml.encode()),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # Broken markup raises errors of many types.
        raise NewsfoldError(f"cannot be read as a feed: {error}") from None


def _item(entry: Any, feed: Any, url: str) -> Item:
    given = dict(entry.items())  # Asked for a key that it lacks, the entry itself answers with another.
    link = given.get("link", "")
    if link and "//" not in link:  # feedparser takes any guid for the link of an item that has none.
        link = "" if link == given.get("id") else _joined(url or feed.get("link", ""), link)
    name = feed.get("title", "").replace(UNDECODED, "\ufffd")
    return {
        "id": given.get("id"),
        "title": given.get("title"),
        "text": max([given.get("summary", ""), *(part.get("value", "") for part in given.get("content", ()))], key=len),
        "published_at": given.get("published") or given.get("created") or given.get("updated"),
        "updated_at": given.get("updated") if "published" in given else None,
        "source": given.get("source", {}).get("title") or site_of(link) or site_of(feed.get("link", "") or url) or name,
        "url": link,
        "category": next((tag.get("term") for tag in given.get("tags", ())), None),
        "feed": name,
    }


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:
        return link


def _valid_character(reference: re.Match[str]) -> str:
    """Feeds spell an emoji as two halves, on which feedparser raises."""
    number = int(reference[1]) if reference[1] else int(reference[2], 16)
    return "\ufffd" if number in _SURROGATES or number > sys.maxunicode else reference[0]
