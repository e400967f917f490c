"""Which row of a table is its header."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from newsfold.consumers.files.input_file import InputFile
from newsfold.stream.articles.fields import Places, find_places, listed
from newsfold.stream.articles.names import QUALIFIED

HEADER_WITHIN_ROWS = 30
_LONGEST_NAME = 60
_DATA = re.compile(r"https?://|\d[\d\s:./-]*$")


class Header(NamedTuple):
    cells: list[str]
    names: list[str]  # one of its own for each column
    places: Places

    @classmethod
    def of(cls, cells: list[str], mapping: dict[str, str]) -> "Header":
        names: dict[str, None] = {}
        for number, cell in enumerate(cells, 1):
            name = cell.strip() or f"column {number}"
            while name in names:
                name += f" ({number})"
            names[name] = None
        return cls(cells, list(names), find_places(list(names), mapping))

    @classmethod
    def numbered(cls, width: int, mapping: dict[str, str]) -> "Header":
        return cls.of([str(number + 1) for number in range(width)], mapping)._replace(cells=[])

    @property
    def merit(self) -> tuple[int, int]:
        """How many fields it names outright, and how many in all. Nothing, if it has no title or text."""
        outright = sum(best.rank < QUALIFIED for best, *_ in self.places.of.values())
        # A headline may well contain the word "title", so a row that names nothing outright must look like names.
        is_data = not outright and any(len(cell) > _LONGEST_NAME or _DATA.match(cell) for cell in self.cells)
        return (outright, len(self.places.of)) if self.places.hold_an_article and not is_data else (0, 0)


def best_header(rows: Sequence[Header]) -> int | None:
    """The place of the first row of those that name the most fields."""
    merits = [row.merit for row in rows]
    return merits.index(max(merits)) if any(map(any, merits)) else None


def no_header(file: InputFile, rows: Sequence[Header]) -> Exception:
    if file.settings.no_header:
        return file.failure("with --no-header, give the columns by number, as in --field title=1 --field text=2")
    first = next((row for row in rows if sum(map(bool, row.cells)) > 1), rows[0] if rows else None)
    return file.failure(
        f"no title or text among the columns {listed(first.cells if first else [])}; name one with --field text=NAME. "
        "If the table has no header, add --no-header and give its number"
    )


def check_header(file: InputFile, header: Header, mapping: dict[str, str]) -> None:
    "".join(header.cells).encode()  # Raises if the file's encoding is another.
    if rivals := header.places.rivals:
        raise file.failure(f"the text could be any of {listed(rivals)}; choose with --field text=NAME")
    for field, name in mapping.items():
        if name and (field not in header.places.of or len(header.places.of[field][0].path) > 1):
            raise file.failure(f"--field {field}={name} is not among the columns {listed(header.names)}")
