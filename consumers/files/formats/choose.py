"""Hands a file to the reader of its format. Each is imported only when a file needs it."""

import re
from importlib import import_module

from newsfold.consumers.files.input_file import InputFile, Records
from newsfold.stream.articles.decode import Decoder

_MODULES = {"jsonl": "json", "csv": "separated", "tsv": "separated", "excel": "workbook", "html": "page"}
# How the other formats begin, for a pipe or a download whose name says nothing.
_BEGINNING = re.compile(
    rb"(?P<excel>PK\x03\x04)|(?P<parquet>PAR1)|(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?"
    rb"(?:(?P<html>(?i:<!doctype html|<html))|(?P<feed><(?:rss|feed|rdf:RDF|\?xml|!DOCTYPE r|!--)))"
)


def records(file: InputFile, decoder: Decoder) -> Records:
    with file.open() as stream:
        if file.format == "json" and not file.settings.format and (other := _BEGINNING.match(stream.peek())):
            file.format = other.lastgroup  # type: ignore[assignment]
        module = import_module(f"{__package__}.{_MODULES.get(file.format, file.format)}")
        yield from module.read(file, stream, decoder)
