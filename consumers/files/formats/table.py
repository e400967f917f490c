"""CSV and TSV, as programs and spreadsheets save them."""

import csv
import logging
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from newsfold.consumers.files.input_file import InputFile, Records
from newsfold.consumers.files.lines import harmless
from newsfold.stream.articles.fields import Places, find_places, listed
from newsfold.stream.articles.rejected import Rejected, undecodable

log = logging.getLogger(__name__)

_SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;|"}
_HEADER_WITHIN_LINES = 30
# A row's end is found by parsing it, so an oversized row is skipped only up to this many times the limit.
_SKIPPABLE = 8


class _Header(NamedTuple):
    cells: list[str]
    separator: str
    padded: bool  # a space follows each separator
    first_line: int
    last_line: int
    places: Places


def read(file: InputFile, limit: int, mapping: dict[str, str]) -> Records:
    csv.field_size_limit(max(limit * _SKIPPABLE, csv.field_size_limit()))
    with file.open() as stream:
        lines = _bounded_lines(file, partial(file.text(stream).readline, csv.field_size_limit()))
        top = list(islice(lines, _HEADER_WITHIN_LINES))
        if not "".join(top).strip():
            return
        header = _find_header(file, top, mapping)
        if any(line.strip() for line in top[: header.first_line - 1]):
            log.warning("%s: skipped the lines above the header on line %d", harmless(file.name), header.first_line)
        names = _column_names(header.cells)
        needed = names.index(header.places.key("text" if "text" in header.places.of else "title")) + 1
        for line, row in _rows(chain(top[header.last_line :], lines), header):
            if isinstance(row, Rejected):
                yield line, row
            elif row != header.cells and any(map(str.strip, row)):
                yield line, _record(row, names, needed)


def _bounded_lines(file: InputFile, readline: partial[str]) -> Iterator[str]:
    for number, line in enumerate(iter(readline, ""), 1):
        if len(line) >= csv.field_size_limit():
            raise file.failure(f"line {number} is many times larger than --max-article-bytes")
        yield line


def _find_header(file: InputFile, top: list[str], mapping: dict[str, str]) -> _Header:
    """The row, and the separator, that name the most fields of an article."""
    options = []
    for separator in _SEPARATORS[file.format]:
        for padded in (False, True):
            rows, first_line = csv.reader(top, delimiter=separator, skipinitialspace=padded), 1
            with suppress(csv.Error):
                for cells in rows:
                    if padded == (f"{separator} " in top[first_line - 1]):
                        places = find_places(_column_names(cells), mapping)
                        options.append(_Header(cells, separator, padded, first_line, rows.line_num, places))
                    first_line = rows.line_num + 1
    usable = [option for option in options if option.places.hold_an_article]
    if not usable:
        "".join(top).encode()  # a wrong encoding is the likelier cause, and raises here
        rows_of_several = [option for option in options if sum(map(bool, option.cells)) > 1] or options
        first = min(rows_of_several, key=lambda option: (option.first_line, -len(option.cells)), default=None)
        columns = listed(first.cells if first else [])
        raise file.failure(f"no title or text among the columns {columns}; name one with --field text=NAME")
    header = max(usable, key=lambda option: (len(option.places.of), -option.first_line))
    "".join(header.cells).encode()
    if rivals := header.places.rivals("text"):
        raise file.failure(f"the text could be any of {listed(rivals)}; choose with --field text=NAME")
    for field, name in mapping.items():
        if name and (field not in header.places.of or len(header.places.of[field][0].path) > 1):
            raise file.failure(f"--field {field}={name} is not among the columns {listed(header.cells)}")
    return header


def _column_names(cells: list[str]) -> list[str]:
    """A name of its own for each column."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or f"column {number}"
        while name in names:
            name += f" ({number})"
        names[name] = None
    return list(names)


def _rows(lines: Iterator[str], header: _Header) -> Iterator[tuple[int, list[str] | Rejected]]:
    """Each row and its line. A stray quote costs its own line: those that it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    def is_bare_tsv(line: str) -> bool:
        # Many programs write TSV without quoting, so that a quote is just a character.
        return header.separator == "\t" and line.count("\t") == len(header.cells) - 1 > 0

    parser = partial(csv.reader, delimiter=header.separator, skipinitialspace=header.padded, strict=True)
    rows, number = parser(feed()), header.last_line + 1
    while True:
        row: list[str] | Rejected | None
        try:
            if (row := next(rows, None)) is None:
                return
            misquoted = (len(taken) > 1 or len(row) != len(header.cells)) and all(map(is_bare_tsv, taken))
        except csv.Error:
            misquoted = True
        if misquoted:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            rows = parser(feed())
            row = taken[0].rstrip("\r\n").split("\t") if is_bare_tsv(taken[0]) else None
        yield number, Rejected("malformed", "a quote is not closed, or not doubled in a cell") if row is None else row
        number += len(taken)
        taken.clear()


def _record(row: list[str], names: list[str], needed: int) -> bytes | Rejected:
    if len(row) < needed or any(map(str.strip, row[len(names) :])):
        problem = f"the row has {len(row)} cells and the header {len(names)}"
        return Rejected("malformed", f"{problem}; a cell with a separator or line break needs quotes")
    try:
        return msgspec.json.encode(dict(zip(names, row, strict=False)))
    except UnicodeEncodeError:
        return undecodable()
