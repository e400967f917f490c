"""CSV and TSV, as programs and spreadsheets save them."""

import csv
import io
import logging
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice, product
from typing import NamedTuple

import msgspec

from newsfold.consumers.files.formats.header import HEADER_WITHIN_ROWS, Header, best_header, check_header, no_header
from newsfold.consumers.files.input_file import InputFile, Records
from newsfold.consumers.files.lines import harmless
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.rejected import Rejected, undecodable

log = logging.getLogger(__name__)

_SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;|"}
# A row's end is found by parsing it, so an oversized row is skipped only up to this many times the limit.
_SKIPPABLE = 8


class _Start(NamedTuple):
    """A row that may be the header, as one separator would split it."""

    first_line: int
    last_line: int
    separator: str
    padded: bool  # a space follows each separator
    cells: list[str]


def read(file: InputFile, stream: io.BufferedReader, decoder: Decoder) -> Records:
    csv.field_size_limit(max(decoder.max_bytes * _SKIPPABLE, csv.field_size_limit()))
    lines = _bounded_lines(file, partial(file.text(stream).readline, csv.field_size_limit()))
    top = list(islice(lines, HEADER_WITHIN_ROWS))
    if not "".join(top).strip():
        return
    start, header = _find_header(file, top, decoder.mapping)
    check_header(file, header, decoder.mapping)
    if any(line.strip() for line in top[: start.first_line - 1]):
        log.warning("%s: skipped the lines above the header on line %d", harmless(file.name), start.first_line)
    needed = header.names.index(header.places.key("text" if "text" in header.places.of else "title")) + 1
    for line, row in _rows(chain(top[start.last_line :], lines), start):
        if isinstance(row, Rejected):
            yield line, row
        elif row != header.cells and any(map(str.strip, row)):
            yield line, _record(row, header.names, needed)


def _bounded_lines(file: InputFile, readline: partial[str]) -> Iterator[str]:
    for number, line in enumerate(iter(readline, ""), 1):
        if len(line) >= csv.field_size_limit():
            raise file.failure(f"line {number} is many times larger than --max-article-bytes")
        yield line


def _find_header(file: InputFile, top: list[str], mapping: dict[str, str]) -> tuple[_Start, Header]:
    """The row, and the separator, that name the most fields of an article."""
    starts = sorted(_starts(top, _SEPARATORS[file.format]), key=lambda start: (start.first_line, -len(start.cells)))
    if file.settings.no_header and starts:
        starts = [_commonest(starts, top, _SEPARATORS[file.format])]
        headers = [Header.numbered(len(starts[0].cells), mapping)]
    else:
        headers = [Header.of(start.cells, mapping) for start in starts]
    if (place := best_header(headers)) is None:
        "".join(top).encode()  # a wrong encoding is the likelier cause, and raises here
        raise no_header(file, headers)
    return starts[place], headers[place]


def _starts(top: list[str], separators: str) -> Iterator[_Start]:
    for separator, padded in product(separators, (False, True)):
        rows, first_line = csv.reader(top, delimiter=separator, skipinitialspace=padded), 1
        with suppress(csv.Error):
            for cells in rows:
                if padded == _is_padded(top[first_line - 1], separator):
                    yield _Start(first_line, rows.line_num, separator, padded, cells)
                first_line = rows.line_num + 1


def _is_padded(line: str, separator: str) -> bool:
    return 0 < line.count(f"{separator} ") == line.count(separator) or f'"{separator} "' in line


def _commonest(starts: list[_Start], top: list[str], separators: str) -> _Start:
    """For a table with no header: the separator that splits the most rows alike, from the first line of data."""
    shapes = Counter((start.separator, len(start.cells)) for start in starts if len(start.cells) > 1)
    paddings = Counter((start.separator, start.padded) for start in starts)
    # Prose is full of commas, but they split its rows unevenly, leave quotes inside the cells, and precede spaces.
    text = "".join(top)
    quotes: Counter[str] = Counter()
    for start in starts:
        quotes[start.separator] += "".join(start.cells).count('"') * (start.separator != "\t")
    best = max(
        (start for start in starts if start.cells),
        key=lambda start: (
            shapes[start.separator, len(start.cells)],
            -quotes[start.separator],
            start.separator == "\t",
            -text.count(f"{start.separator} "),
            -separators.index(start.separator),
            paddings[start.separator, start.padded],
        ),
    )
    return best._replace(first_line=1, last_line=int(top[0].rstrip().lower() == f"sep={best.separator}"))


def _rows(lines: Iterator[str], start: _Start) -> Iterator[tuple[int, list[str] | Rejected]]:
    """Each row and its line. A stray quote costs its own line: those that it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    def is_bare_tsv(line: str) -> bool:
        # Many programs write TSV without quoting, so that a quote is just a character.
        return start.separator == "\t" and line.count("\t") == len(start.cells) - 1 > 0

    parser = partial(csv.reader, delimiter=start.separator, skipinitialspace=start.padded, strict=True)
    rows, number = parser(feed()), start.last_line + 1
    while True:
        row: list[str] | Rejected | None
        try:
            if (row := next(rows, None)) is None:
                return
            misquoted = (len(taken) > 1 or len(row) != len(start.cells)) and all(map(is_bare_tsv, taken))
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
