"""Excel and OpenDocument workbooks: every visible sheet that has a title or text column."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import msgspec
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from newsfold.consumers.files.formats.header import HEADER_WITHIN_ROWS, Header, best_header, check_header, no_header
from newsfold.consumers.files.input_file import MAX_DOCUMENT_BYTES, InputFile, Records
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.fields import listed
from newsfold.stream.articles.rejected import quoted
from newsfold.stream.articles.values import int_if_whole

# calamine holds every cell up to the last one used, and aborts the process if they do not fit in memory.
MAX_CELLS = 50_000_000
_MAX_UNPACKED_BYTES = 4 * MAX_DOCUMENT_BYTES
_CELL = re.compile(rb"""\sr=["']([A-Z]{1,3})(\d{1,9})["']""")
_CHUNK_BYTES = 1 << 20


def read(file: InputFile, stream: io.BufferedReader, decoder: Decoder) -> Records:
    content = io.BytesIO(file.whole(stream))
    try:
        if zipfile.is_zipfile(content):
            _check_size(file, content)
        content.seek(0)
        yield from _sheets(file, CalamineWorkbook.from_filelike(content), decoder.mapping)
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError) as error:
        raise file.failure(f"cannot be read as a workbook: {error}; if it opens elsewhere, save it as CSV") from None


def _sheets(file: InputFile, book: CalamineWorkbook, mapping: dict[str, str]) -> Records:
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown]
    if wanted := file.settings.sheet:
        if wanted not in book.sheet_names:
            raise file.failure(f"--sheet {quoted(wanted)} is not among {listed(book.sheet_names)}")
        names = [wanted]
    taken, skipped = [], {}
    for name in names:
        rows = _rows(book.get_sheet_by_name(name, load_merged_cells=False), from_column_a=file.settings.no_header)
        if not (top := list(islice(rows, HEADER_WITHIN_ROWS))):
            continue
        if file.settings.no_header:
            options = [Header.numbered(len(top[0][1]), mapping)]
        else:
            options = [Header.of(list(map(str, cells)), mapping) for _, cells in top]
        if (place := best_header(options)) is None:
            skipped[name] = options
            continue
        header = options[place]
        check_header(file, header, mapping)
        taken.append(name)
        if place:
            file.notes.append(
                f"{file.name}: skipped the rows above the header on row {top[place][0]} of {quoted(name)}."
            )
        for number, cells in chain(top if file.settings.no_header else top[place + 1 :], rows):
            if cells != header.cells:
                yield f"{name}:{number}", msgspec.json.encode(dict(zip(header.names, cells, strict=True)))
    if skipped and not taken:
        raise no_header(file, next(iter(skipped.values())))
    if len(taken) + len(skipped) > 1:
        others = f", and not {listed(skipped)}, for want of a title or text column" if skipped else ""
        file.notes.append(f"{file.name}: read the sheets {listed(taken)}{others}. Choose one with --sheet.")


def _rows(sheet: Any, *, from_column_a: bool) -> Iterator[tuple[int, list[Any]]]:
    """The rows that are not blank, with their numbers. A workbook keeps every number as a float."""
    if not sheet.height:
        return
    margin = [""] * sheet.start[1] if from_column_a else []  # calamine leaves out the empty columns on the left.
    for number, row in enumerate(sheet.iter_rows(), 1):
        if any(not isinstance(cell, str) or cell.strip() for cell in row):
            yield number, [*margin, *map(int_if_whole, row)]


def _check_size(file: InputFile, content: io.BytesIO) -> None:
    """Reading each part to its end also shows that it is no larger than the archive says."""
    with zipfile.ZipFile(content) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        file.check_expansion(content.getbuffer().nbytes, unpacked)
        if unpacked > _MAX_UNPACKED_BYTES:
            raise file.failure(f"it unpacks to over {_MAX_UNPACKED_BYTES >> 20} MB; save it as CSV")
        for part in archive.infolist():
            width = height = 0
            with archive.open(part) as data:
                while chunk := data.read(_CHUNK_BYTES):
                    if "worksheets/" in part.filename and (cells := _CELL.findall(chunk)):
                        width = max(width, *map(_column_number, {letters for letters, _ in cells}))
                        height = max(height, *(int(row) for _, row in cells))
            if width * height > MAX_CELLS:
                raise file.failure(f"a sheet spans {height:,} rows by {width:,} columns; delete its stray far cells")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
