"""How files are read, and what is written."""

from pathlib import Path
from typing import Annotated, Literal

from newsfold.stream.settings import Settings, about

Format = Literal["json", "jsonl", "csv", "tsv", "excel", "parquet", "feed", "html", "text"]


class FileSettings(Settings, frozen=True):
    format: Annotated[
        Format | None, about("Format of the input. Default: by each file's name, and JSON for any other.")
    ] = None
    encoding: Annotated[
        str | None, about("Encoding of the input, such as gb18030. Default: UTF-8, or what a byte-order mark says.")
    ] = None
    no_header: Annotated[bool, about("A table has no header: its columns are named 1, 2, 3, for --field.")] = False
    sheet: Annotated[str | None, about("The sheet of a workbook to read. Default: each that holds articles.")] = None
    array: Annotated[
        str | None, about("The array that holds the articles in a JSON object, such as data.items, if it has several.")
    ] = None


class OutputSettings(Settings, frozen=True):
    output: Annotated[Path | None, about("Write to this file: .csv, .tsv, .parquet or else JSON Lines.")] = None
    annotate: Annotated[bool, about("Keep every input column, and append the results.")] = False
    unique: Annotated[bool, about("As --annotate, for the shown article of each cluster alone.")] = False
    stories: Annotated[Path | None, about("List every story in this file: .csv, .tsv, .parquet or JSON Lines.")] = None

    @property
    def needs_rows(self) -> bool:
        """Whether the Reader has to keep the input's rows."""
        return self.annotate or self.unique
