"""What `cluster` hands back: results, annotated rows, and stories."""

import json
import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import msgspec

from newsfold.consumers.files.output import Output
from newsfold.consumers.files.read import Reader, Rows
from newsfold.consumers.files.settings import OutputSettings
from newsfold.consumers.files.tables import Chunks
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.articles.values import mend, parse_object
from newsfold.stream.errors import UsageError
from newsfold.stream.results import Result

log = logging.getLogger(__name__)

RESULT_COLUMNS = [name for name in Result.__struct_fields__ if name not in ("version", "rejection")]

_CLASH_PREFIX = "newsfold_"
_ROWS_AT_ONCE = 64
_split_row = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class Writer:
    """Make it before the work, so that a bad path costs none. The reader needs `keep_rows=settings.needs_rows`."""

    def __init__(self, settings: OutputSettings, reader: Reader) -> None:
        if settings.needs_rows and reader.rows is None:
            raise ValueError("the reader does not keep its rows")
        self._settings = settings
        self._reader = reader
        self._results = Output("--output", settings.output, reader.files)
        self._stories = Output("--stories", settings.stories, reader.files)
        places = {output.path and output.path.resolve() for output in (self._results, self._stories)}
        if settings.stories and len(places) == 1:
            raise UsageError("--stories and --output name the same place")

    def write(
        self,
        results: Iterable[list[Result]],
        stories: Iterable[msgspec.Struct] = (),
        story_kind: type[msgspec.Struct] | None = None,
    ) -> None:
        """Takes a result for each accepted record, in input order, once the reader has finished.

        `stories` is read only under `--stories`. Old files are replaced only if both new ones are whole.
        """
        if self._reader.tally.rejected and not self._reader.tally.accepted and self._replaces_a_file():
            log.warning("No record was accepted, so the old output stays.")
            return
        with self._results.written(*self._rows(results)):
            if story_kind and self._settings.stories:
                self._stories.write(story_kind.__struct_encode_fields__, [list(stories)])

    def _replaces_a_file(self) -> bool:
        return any(output.path and output.path.is_file() for output in (self._results, self._stories))

    def _rows(self, results: Iterable[list[Result]]) -> tuple[list[str], Chunks]:
        spool = self._reader.rows
        if spool is None or not self._settings.needs_rows:
            return RESULT_COLUMNS, results
        unique = self._settings.unique
        theirs = list(
            dict.fromkeys(name for row, rejection in spool if not (unique and rejection) for name in _cells(row))
        )
        ours = free_names(
            RESULT_COLUMNS + (["rejection"] if self._reader.tally.rejected and not unique else []), theirs
        )
        each = chain.from_iterable(results)
        rows = (
            _cells(row) | {name: answer.get(field) for field, name in ours.items()}
            for row, answer in (_shown_rows(spool, each) if unique else _all_rows(spool, each))
        )
        return [*theirs, *ours.values()], iter(lambda: list(islice(rows, _ROWS_AT_ONCE)), [])


def _all_rows(spool: Rows, results: Iterator[Result]) -> Iterator[tuple[bytes, dict[str, Any]]]:
    for row, rejection in spool:
        yield (
            row,
            {"status": "rejected", "rejection": rejection} if rejection else msgspec.to_builtins(next(results)),
        )


def _shown_rows(spool: Rows, results: Iterator[Result]) -> Iterator[tuple[bytes, dict[str, Any]]]:
    """One row for each shown article. Of the rows that share its id, that is the last one to take effect."""
    latest: dict[str, tuple[int, Result]] = {}
    for number, result in enumerate(results):
        if not result.is_duplicate and (result.status != "stale" or result.id not in latest):
            latest[result.id] = number, result
    shown = {number: result for number, result in latest.values() if result.status != "deleted"}
    for number, row in enumerate(row for row, rejection in spool if not rejection):
        if number in shown:
            yield row, msgspec.structs.asdict(shown[number])


def free_names(fields: list[str], taken: list[str]) -> dict[str, str]:
    """A column name for each field. The input's columns keep theirs."""
    folded = {name.casefold() for name in taken}
    names = {}
    for field in fields:
        names[field] = field
        while names[field] in folded:
            names[field] = _CLASH_PREFIX + names[field]
    return names


def _cells(row: bytes) -> dict[str, Any]:
    """A row's values as they were spelled, so that 1.10 stays 1.10. A row that is no JSON object has none."""
    try:
        row.decode()  # Raw values are not checked
        return _split_row(msgspec.json.format(row, indent=-1))
    except (ValueError, RecursionError):
        pass
    try:
        return _split_row(mend(json.dumps(parse_object(row), ensure_ascii=False)))
    except (Rejected, ValueError, RecursionError):
        return {}
