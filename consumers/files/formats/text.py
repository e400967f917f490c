"""A text file, as one article whose id is the file's path."""

import re

import msgspec

from newsfold.consumers.files.input_file import InputFile, Records
from newsfold.stream.articles.rejected import oversized, undecodable

# Spreadsheets save TSV as .txt. Reading such a file as one article would hide all of its rows.
_HOLDS_RECORDS = re.compile(r'\{"|[^\t\r\n]*[^\s]\t[^\r\n]+[\r\n]+[^\t\r\n]*\t')


def read(file: InputFile, limit: int, *, certain: bool) -> Records:
    with file.open() as stream:
        text = file.text(stream).read(limit + 1)
    if not certain and _HOLDS_RECORDS.match(text):
        raise file.failure("this may hold many records; say which with --format tsv, jsonl or text")
    try:
        yield 1, oversized(limit) if len(text) > limit else msgspec.json.encode({"id": file.name, "text": text})
    except UnicodeEncodeError:
        yield 1, undecodable()
