"""The feeds to follow, from URLs, lists of URLs and OPML files."""

import logging
from collections.abc import Iterable
from urllib.parse import urlsplit

from newsfold.consumers.files.formats.markup_text import document_text
from newsfold.consumers.files.input_file import InputFile
from newsfold.consumers.files.settings import FileSettings
from newsfold.stream.articles.rejected import quoted
from newsfold.stream.errors import UsageError

log = logging.getLogger(__name__)


def listed_feeds(arguments: Iterable[str]) -> list[str]:
    """An entry that is no web address is reported, and costs only itself."""
    urls = []
    for argument in arguments:
        for entry in [argument] if "://" in argument else _entries(argument):
            if is_web_address(entry):
                urls.append(entry)
            else:
                log.warning("skipped %s, which is not an http:// or https:// address", quoted(entry))
    if not urls:
        raise UsageError("no feed to follow: give URLs, a file with one on each line, or an OPML file")
    return list(dict.fromkeys(urls))


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _entries(path: str) -> list[str]:
    file = InputFile(path, FileSettings(format="text"))
    with file.open() as stream:
        text = document_text(file.whole(stream))
    if not text.startswith("<"):
        return [words[0] for line in text.splitlines() if (words := line.split()) and not words[0].startswith("#")]
    from selectolax.lexbor import LexborHTMLParser

    # Readers often export OPML that is not well-formed. An HTML parser takes it, and knows no declared entities.
    return [(outline.attributes["xmlurl"] or "").strip() for outline in LexborHTMLParser(text).css("outline[xmlurl]")]
