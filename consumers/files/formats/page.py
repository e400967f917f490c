"""A saved web page, as the one article that the optional trafilatura finds in it. Its id is the file's path."""

import io
import warnings

import msgspec

from newsfold.consumers.files.formats.markup_text import UNDECODED, document_text
from newsfold.consumers.files.input_file import InputFile, Records
from newsfold.stream.articles.decode import PLAIN_TEXT, Decoder
from newsfold.stream.articles.rejected import Rejected, undecodable
from newsfold.stream.articles.sources import site_of
from newsfold.stream.articles.values import mend

MAX_PAGE_BYTES = 32 << 20  # A page that was saved as one file holds its pictures.
MAX_PAGE_TAGS = 60_000
# Only a date that the page states as its own: a wider search finds the copyright's year.
_DATE_SEARCH = {"original_date": True, "extensive_search": False, "outputformat": "%Y-%m-%dT%H:%M:%S%z"}


def read(file: InputFile, stream: io.BufferedReader, decoder: Decoder) -> Records:
    try:
        yield 1, _record(file, stream.read(MAX_PAGE_BYTES + 1))
    except Rejected as rejection:
        yield 1, rejection


def _record(file: InputFile, data: bytes) -> bytes:
    try:
        with warnings.catch_warnings(action="ignore"):  # It warns of a proxy library that only its downloads need.
            from trafilatura import bare_extraction
    except ImportError:
        raise file.needs_extra("html", "trafilatura") from None
    if len(data) > MAX_PAGE_BYTES or data.count(b"<") > MAX_PAGE_TAGS:
        raise Rejected("too_large", f"the page has over {MAX_PAGE_BYTES >> 20} MB or {MAX_PAGE_TAGS:,} tags")
    try:
        # A scraper saves a page in UTF-8, and leaves the old declaration in it.
        html = data.decode(file.settings.encoding or "utf-8-sig")
    except UnicodeError:
        html = document_text(data, file.settings.encoding)
    page = bare_extraction(html, with_metadata=True, include_comments=False, date_extraction_params=dict(_DATE_SEARCH))
    if page is None or isinstance(page, dict) or not page.text:
        raise Rejected("no_text", "no article was found in the page")
    title = page.title or ""
    if UNDECODED in title + page.text:
        raise undecodable()
    return msgspec.json.encode(
        {
            "id": mend(file.name),
            "title": title,
            "text": page.text.removeprefix(f"{title}\n"),
            "published_at": page.date,
            "source": site_of(page.url or "") or page.sitename,
            "url": page.url,
            "content_type": PLAIN_TEXT,
        }
    )
