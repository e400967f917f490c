"""A program's own records or frame to articles, and their results back in the same shape."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol, TypeVar
from weakref import WeakKeyDictionary

from newsfold.stream.articles.article import BATCH_BYTES, Article
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.errors import UsageError
from newsfold.stream.results import Result

if TYPE_CHECKING:
    from newsfold.stream.articles.decode import Decoder

log = logging.getLogger(__name__)

_TOLD: "WeakKeyDictionary[Decoder, set[str]]" = WeakKeyDictionary()

BATCH_SIZE = 2000


class _HasColumns(Protocol):
    @property
    def columns(self) -> Any: ...


Record = Mapping[str, Any]
Frame = TypeVar("Frame", bound=_HasColumns)


class Records:
    """`place` goes into the id of a record that has neither an id nor a URL, as a file's name does."""

    def __init__(self, given: Any, decoder: "Decoder", place: str) -> None:
        if isinstance(given, str | bytes) or not (isinstance(given, Iterable) or hasattr(type(given), "columns")):
            raise UsageError(f"records must be mappings, or a pandas or Polars frame, and not {type(given).__name__}")
        self._frame = None
        if hasattr(type(given), "columns"):
            from newsfold.engine.frames import AnyFrame

            self._frame = AnyFrame(given)
        self._records = self._frame.records() if self._frame else given
        if isinstance(given, Mapping):  # One record, or a parsed feed or API response.
            self._records = decoder.records_in(given)
        self._decoder, decoder.prefix = decoder, place + ":"
        self._rejected: dict[int, Result] = {}  # By position.

    def batches(self) -> Iterable[list[Article]]:
        """A list if there are few, which spares the pipeline its threads."""
        few = isinstance(self._records, Sized) and len(self._records) <= BATCH_SIZE
        return list(self._batches()) if few else self._batches()

    def answered(self, results: Iterable[Result]) -> Any:
        """Takes a result for each article, and puts the rejected records' among them."""
        every, remaining = list[Result](), iter(results)
        for position, rejected in self._rejected.items():
            every += [*islice(remaining, position - len(every)), rejected]
        every += remaining
        self._tell_notes()
        return self._frame.annotated(every) if self._frame else every

    def _tell_notes(self) -> None:
        """What was guessed at or left unread, which the command prints too. Each kind is told once for a decoder."""
        from newsfold.consumers.files.notes import notes_on

        told = _TOLD.setdefault(self._decoder, set())
        for note in notes_on(self._decoder):
            if (kind := note.partition(":")[0]) not in told:
                told.add(kind)
                log.warning("%s", note)

    def each(self) -> Iterator[Article | Rejected]:
        """Every record, in order."""
        for position, record in enumerate(self._records):
            try:
                yield self._decoder.convert(record, position + 1)
            except Rejected as rejection:
                self._rejected[position] = Result(_given_id(record), "rejected", rejection=rejection.message)
                yield rejection

    def _batches(self) -> Iterator[list[Article]]:
        batch, room = list[Article](), BATCH_BYTES
        for article in self.each():
            if isinstance(article, Rejected):
                continue
            batch.append(article)
            room -= len(article.text)
            if len(batch) == BATCH_SIZE or room <= 0:
                yield batch
                batch, room = [], BATCH_BYTES
        if batch:
            yield batch


def id_list(ids: Iterable[str | int] | str | int) -> list[str]:
    """An id that was a number in its record may be given as one."""
    listed = [str(ids)] if isinstance(ids, str | int) else [str(id) for id in ids]
    try:
        "".join(listed).encode()
    except UnicodeEncodeError:
        raise UsageError("an id must be valid text") from None
    return listed


def _given_id(record: object) -> str:
    id = record.get("id") if isinstance(record, Mapping) else None
    return str(id) if isinstance(id, str | int) else ""
