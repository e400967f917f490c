"""A text file, as one article whose id is the file's path."""

import io
import re

import msgspec

from newsfold.consumers.files.input_file import InputFile, Records
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.rejected import oversized, undecodable

# Spreadsheets save TSV as .txt. Reading such a file as one article would hide all of its rows.
_HOLDS_RECORDS = re.compile(r'\{"|[^\t\r\n]*[^\s]\t[^\r\n]+[\r\n]+[^\t\r\n]*\t')
# The lines that Nexis, Factiva and ProQuest put between the articles of an export.
_BETWEEN_ARTICLES = re.compile(
    r"(?m)^[ \t\f]*(?:\d+ of \d+ DOCUMENTS?|Do[ck]ument \d+ (?:of|von) \d+|End of Document"
    r"|Do[ck]ument [A-Za-z0-9]{20,})\s*$"
)


def read(file: InputFile, stream: io.BufferedReader, decoder: Decoder) -> Records:
    limit = decoder.max_bytes
    text = file.text(stream).read(limit + 1)
    is_certain = file.in_folder or file.settings.format == "text"
    if not is_certain and _HOLDS_RECORDS.match(text):
        raise file.failure("this may hold many records; say which with --format tsv, jsonl or text")
    if (count := len(_BETWEEN_ARTICLES.findall(text))) > 1:
        file.notes.append(
            f"{file.name}: taken as one article, though it looks like an export of {count:,}. "
            "Export them as a table, or split the file into a folder of one file each."
        )
    elif file.is_alone and not is_certain:
        file.notes.append(f"{file.name}: the whole file was taken as one article.")
    try:
        yield 1, oversized(limit) if len(text) > limit else msgspec.json.encode({"id": file.name, "text": text})
    except UnicodeEncodeError:
        yield 1, undecodable()
