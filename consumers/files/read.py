"""Files to batches of articles, with an account of every record that is not one."""

import io
import logging
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, repeat

import msgspec

from newsfold.consumers.files.folders import find_files
from newsfold.consumers.files.input_file import InputFile
from newsfold.consumers.files.lines import harmless
from newsfold.consumers.files.notes import notes_on
from newsfold.consumers.files.outcomes import outcomes
from newsfold.consumers.files.settings import FileSettings
from newsfold.consumers.files.spool import Spool
from newsfold.stream.articles.article import BATCH_BYTES, Article, Deletion
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.fields import KAFKA_KEY
from newsfold.stream.articles.rejected import Rejected, quoted
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.errors import UsageError

log = logging.getLogger(__name__)


Row = tuple[bytes, str | None]  # A record as it was given, and why it was rejected, if it was.
Rows = Spool[Row]


class Tally(msgspec.Struct):
    accepted: int = 0
    rejected: int = 0
    repeated: int = 0
    first_repeat: str = ""
    bytes_read: int = 0


class Reader:
    """Reads files once, in order. Making one checks the settings, and that every path exists."""

    def __init__(
        self, paths: Sequence[str], inputs: InputSettings, settings: FileSettings, *, keep_rows: bool = False
    ) -> None:
        self._inputs = inputs
        if KAFKA_KEY in Decoder(inputs).mapping.values():
            raise UsageError(f"--field: {KAFKA_KEY} is a Kafka message's key, and a file has none")
        try:
            io.TextIOWrapper(io.BytesIO(), settings.encoding or "utf-8")
        except (LookupError, ValueError):
            raise UsageError(f"--encoding {quoted(settings.encoding)}: give one such as gb18030 or cp1252") from None
        self._arguments = [(path, find_files(path, settings)) for path in paths]
        self.files = [file for _, files in self._arguments for file in files]
        for file in self.files:
            file.is_alone, file.sites_of_ids = len(self.files) == 1, self.files[0].sites_of_ids
        sizes = [file.size for file in self.files if file.size is not None]
        self.size = sum(sizes) if len(sizes) == len(self.files) else None  # A pipe does not tell.
        self.rows = Rows(Row, "the rows") if keep_rows else None
        self.tally = Tally()
        self.notes: list[str] = []
        self._ids: dict[str, None] = {}  # in order, which tells those that a batch added

    def batches(self, size: int) -> Iterator[list[Article]]:
        """Batches of `size` articles, or fewer where they are large. Where they are cut depends on the input alone."""
        waiting: list[Article] = []
        sizes: list[int] = []
        total = 0
        for records, articles in self._accepted():
            waiting += articles
            sizes += map(len, records)
            total += sum(map(len, records))
            while len(waiting) >= size or total >= BATCH_BYTES:
                cut = min(size, bisect_left(list(accumulate(sizes[:size])), BATCH_BYTES) + 1)
                yield self._counted(waiting[:cut])
                total -= sum(sizes[:cut])
                del waiting[:cut], sizes[:cut]
        if waiting:
            yield self._counted(waiting)
        if self.rows is not None:
            self.rows.flush()

    def refuse(self, id: str, reason: str) -> None:
        """Count as rejected an article that was read well, but not taken where it was sent."""
        self.tally.accepted -= 1
        self._reject(b"", harmless(f"{quoted(id)}: {reason}"))

    def summary(self) -> list[str]:
        """What the user should know once all is read. Clean input gives no line."""
        lines, tally = [], self.tally
        if tally.rejected:
            lines.append(f"Rejected {tally.rejected:,} of {tally.accepted + tally.rejected:,} records.")
        if tally.repeated:
            lines.append(
                f"Records that repeat an earlier id: {tally.repeated:,}, such as {quoted(tally.first_repeat)}. "
                "Each counts as a new version of that article; if they are different articles, use --field id=NAME."
            )
        return [harmless(line) for line in lines + self.notes]

    def _accepted(self) -> Iterator[tuple[list[bytes], list[Article]]]:
        for argument, files in self._arguments:
            decoder, tell_lacks = Decoder(self._inputs), False
            for file in files:
                for accepted in self._read(file, decoder):
                    tell_lacks = tell_lacks or file.format != "text"
                    yield accepted
            name = argument if files[0].in_folder else files[0].name
            self.notes += (f"{name}: {note}" for note in notes_on(decoder, tell_lacks=tell_lacks))

    def _read(self, file: InputFile, decoder: Decoder) -> Iterator[tuple[list[bytes], list[Article]]]:
        before, records = self.tally.bytes_read, None
        for records, articles in outcomes(file, decoder):
            self.tally.bytes_read = before + file.done
            if isinstance(articles, Rejected):
                self._reject(records[0], articles.message)
                continue
            if self.rows is not None:
                for record in records:
                    self.rows.add((record, None))
            yield records, articles
        self.tally.bytes_read = before + (file.size or file.done)
        self.notes += file.notes
        if records is None:
            self.notes.append(f"{file.name}: the file has no records.")

    def _reject(self, record: bytes, message: str) -> None:
        log.warning("rejected %s", message)
        self.tally.rejected += 1
        if self.rows is not None:
            self.rows.add((record, message))

    def _counted(self, batch: list[Article]) -> list[Article]:
        self.tally.accepted += len(batch)
        ids = [article.id for article in batch if type(article) is not Deletion]
        known = len(self._ids)
        self._ids.update(zip(ids, repeat(None), strict=False))
        if repeats := known + len(ids) - len(self._ids):
            self.tally.repeated += repeats
            new = Counter(islice(reversed(self._ids), len(self._ids) - known))
            self.tally.first_repeat = self.tally.first_repeat or next(iter(Counter(ids) - new))
        return batch


def read_content(content: bytes, name: str, inputs: InputSettings) -> Iterator[Article | Rejected]:
    """The records of a file that is in memory, such as an upload. Raises NewsfoldError if it cannot be read at all."""
    file, decoder = InputFile(name, FileSettings(), content=content), Decoder(inputs)
    for _, some in outcomes(file, decoder):
        yield from some if isinstance(some, list) else [some]
