"""Files to batches of articles, with an account of every record that is not one."""

import io
import logging
from collections.abc import Callable, Iterator, Sequence

from newsfold.consumers.files.formats import json, text
from newsfold.consumers.files.input_file import InputFile, Records, find_files
from newsfold.consumers.files.lines import harmless
from newsfold.consumers.files.settings import FileSettings
from newsfold.consumers.files.spool import Spool
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.fields import KAFKA_KEY, listed
from newsfold.stream.articles.rejected import Rejected, quoted
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.errors import UsageError

log = logging.getLogger(__name__)

MAX_BATCH_BYTES = 16 << 20

Row = tuple[bytes, str | None]  # A record as it was given, and why it was rejected, if it was.
Rows = Spool[Row]


class Reader:
    """Reads files once, in order. Making one checks the settings, and that every path exists."""

    def __init__(
        self, paths: Sequence[str], inputs: InputSettings, settings: FileSettings, *, keep_rows: bool = False
    ) -> None:
        self._inputs = inputs
        self._settings = settings
        if KAFKA_KEY in Decoder(inputs).mapping.values():
            raise UsageError(f"--field: {KAFKA_KEY} is a Kafka message's key, and a file has none")
        try:
            io.TextIOWrapper(io.BytesIO(), settings.encoding or "utf-8")
        except (LookupError, ValueError):
            raise UsageError(f"--encoding {quoted(settings.encoding)}: give one such as gb18030 or cp1252") from None
        self._arguments = [(path, find_files(path, settings)) for path in paths]
        self.files = [file for _, files in self._arguments for file in files]
        sizes = [file.size for file in self.files if file.size is not None]
        self._total = sum(sizes) if len(sizes) == len(self.files) else None
        self._finished = 0  # bytes of the files before the current one
        self._current: InputFile | None = None
        self.rows = Rows(Row, "the rows") if keep_rows else None
        self.accepted = 0
        self.rejected = 0
        self.repeated = 0
        self._first_repeat = ""
        self._ids: set[str] = set()
        self._notes: list[str] = []

    def batches(self, size: int, vet: Callable[[Article], None] | None = None) -> Iterator[list[Article]]:
        """Batches of `size` articles, or fewer where they are large. Where they are cut depends on the input alone.

        `vet` sees each labelled article, and may reject it.
        """
        batch: list[Article] = []
        room, rows = MAX_BATCH_BYTES, self.rows
        for file, decoder in self._each_file():
            decode, prefix = decoder.decode, file.name + ":"
            line = 0
            for line, record in self._records(file, decoder):
                try:
                    if isinstance(record, Rejected):
                        raise record
                    article = decode(record, f"{prefix}{line}")
                    if vet and article.label is not None:
                        vet(article)
                    batch.append(article)
                except Rejected as rejection:
                    self._reject(record, harmless(f"{prefix}{line}: {rejection}"))
                    continue
                if rows is not None:
                    rows.add((record, None))
                room -= len(record)
                if len(batch) >= size or room <= 0:
                    yield self._counted(batch)
                    batch, room = [], MAX_BATCH_BYTES
            if not line:
                self._notes.append(f"{file.name}: the file has no records.")
        if batch:
            yield self._counted(batch)

    def progress(self) -> tuple[int, int | None]:
        """Bytes read, and bytes in all, which a pipe does not tell."""
        current = self._current
        return self._finished + (current.done if current else 0), self._total

    def refuse(self, id: str, reason: str) -> None:
        """Count as rejected an article that was read well, but not taken where it was sent."""
        self.accepted -= 1
        self._reject(b"", harmless(f"{quoted(id)}: {reason}"))

    def summary(self) -> list[str]:
        """What the user should know once all is read. Clean input gives no line."""
        lines = []
        if self.rejected:
            lines.append(f"Rejected {self.rejected:,} of {self.accepted + self.rejected:,} records.")
        if self.repeated:
            lines.append(
                f"Records that repeat an earlier id: {self.repeated:,}, such as {quoted(self._first_repeat)}. "
                "Each counts as a new version of that article; if they are different articles, use --field id=NAME."
            )
        return [harmless(line) for line in lines + self._notes]

    def _each_file(self) -> Iterator[tuple[InputFile, Decoder]]:
        for argument, files in self._arguments:
            decoder = Decoder(self._inputs)
            for file in files:
                self._current = file
                yield file, decoder
                self._current = None
                self._finished += file.size or file.done
            name = argument if files[0].in_folder else files[0].name
            self._notes += _notes(name, decoder)

    def _records(self, file: InputFile, decoder: Decoder) -> Records:
        limit = self._inputs.max_article_bytes
        if file.format in ("csv", "tsv"):
            from newsfold.consumers.files.formats import table

            return table.read(file, limit, decoder.mapping)
        if file.format == "parquet":
            from newsfold.consumers.files.formats import parquet

            return parquet.read(file)
        if file.format == "text":
            return text.read(file, limit, certain=file.in_folder or self._settings.format == "text")
        return json.read(file, limit)

    def _reject(self, record: bytes | Rejected, message: str) -> None:
        log.warning("rejected %s", message)
        self.rejected += 1
        if self.rows is not None:
            self.rows.add((record if isinstance(record, bytes) else b"", message))

    def _counted(self, batch: list[Article]) -> list[Article]:
        self.accepted += len(batch)
        seen = self._ids
        for article in batch:
            if article.id in seen:
                self._first_repeat = self._first_repeat or article.id
            seen.add(article.id)
        self.repeated = self.accepted - len(seen)
        return batch


def _notes(name: str, decoder: Decoder) -> Iterator[str]:
    """What was left unread in records that were accepted."""
    if decoder.unreadable_dates:
        yield (
            f"{name}: unreadable dates, taken as absent: {decoder.unreadable_dates:,}, such as "
            f"{decoder.dates.first_unreadable}. Give their spelling with --date-format, such as %d/%m/%Y."
        )
    fields = f"The fields are {listed(decoder.picker.keys)}"
    for field, path in decoder.mapping.items():
        if path and decoder.picker.keys and field not in decoder.picker.found:
            yield f"{name}: --field {field}={path} matched no record. {fields}."
    if "title" in decoder.picker.found and "text" not in {*decoder.picker.found, *decoder.mapping}:
        yield f"{name}: no record has a text, so only headlines were read. {fields}; name one with --field text=NAME."
