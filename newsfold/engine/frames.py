"""Data frames in and out, through narwhals, so that pandas and Polars take one path."""

from collections.abc import Iterator, Sequence
from typing import Any

import narwhals.stable.v2 as nw

from newsfold.consumers.files.write import RESULT_COLUMNS, free_names
from newsfold.stream.results import Result

ROWS_AT_ONCE = 10_000
# The others hold text. Without a stated type, a column of nulls would have none.
TYPES: dict[str, Any] = {
    "is_duplicate": nw.Boolean,
    "cluster_size": nw.Int64,
    "source_count": nw.Int64,
    "label_confidence": nw.Float64,
}


class AnyFrame:
    def __init__(self, native: Any) -> None:
        frame = nw.from_native(native)
        self._frame: nw.DataFrame[Any] = frame.collect() if isinstance(frame, nw.LazyFrame) else frame

    def records(self) -> Iterator[dict[str, Any]]:
        names = [str(name) for name in self._frame.columns]
        for start in range(0, len(self._frame), ROWS_AT_ONCE):
            columns = self._frame[start : start + ROWS_AT_ONCE].to_dict(as_series=False).values()
            yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))

    def annotated(self, results: Sequence[Result]) -> Any:
        """A new frame of the same kind, with the columns that `--annotate` appends."""
        columns = {field: [getattr(result, field) for result in results] for field in RESULT_COLUMNS}
        if any(result.status == "rejected" for result in results):
            columns["rejection"] = [result.rejection or None for result in results]
        names, backend = free_names(list(columns), list(map(str, self._frame.columns))), self._frame.implementation
        series = [
            nw.new_series(names[field], values, TYPES.get(field, nw.String), backend=backend)
            for field, values in columns.items()
        ]
        return self._frame.with_columns(series).to_native()
