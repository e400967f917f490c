"""Trains on a whole file, then answers again, so that its first articles get final topics and labels too."""

import secrets
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from newsfold.consumers.enrich import Enricher
from newsfold.consumers.jobs.models import ModelJob
from newsfold.consumers.jobs.trainer import LESSON_BYTES
from newsfold.state.models.status import model_status
from newsfold.stream import clock
from newsfold.stream.articles.article import Article
from newsfold.stream.errors import NewsfoldError
from newsfold.stream.models.bags import WORD_BYTES, Bags, pack, trimmed, unpack
from newsfold.stream.models.sample import Page, Sample
from newsfold.stream.results import Answers
from newsfold.stream.text.words import Terms

LENGTH_BYTES = 8

Entry = TypeVar("Entry")


class Spooled(msgspec.Struct, array_like=True):
    ids: list[str]
    labels: list[str | None]
    bags: Bags


class FinalPass:
    """From its making, `enricher` leaves topics and labels to it. Several processes may add to one folder."""

    def __init__(self, enricher: Enricher, folder: Path) -> None:
        enricher.collector = self
        self._enricher, self._folder = enricher, folder
        self._job = ModelJob(enricher.namespace, enricher.models)
        self._name = f"{time.time_ns()}-{secrets.token_hex(4)}"
        self._offered = self._lesson_bytes = 0

    def share(self, offered: int) -> float:
        """Of this many more articles, the share that may still end among the lowest lots of the whole input."""
        self._offered += offered
        return self._enricher.models.sample_size / max(self._offered, 1)

    def collect(self, sample: Sample, now: int) -> None:
        if sample.ids:
            self._append("sample", Page(now, sample.ids, pack(sample.counts), sample.words))

    def add(self, terms: Terms, articles: Sequence[Article], rows: Sequence[int]) -> None:
        """Keep these rows of a batch that has been linked."""
        if not len(rows):
            return
        counts, labels = trimmed(terms.counts[np.asarray(rows)]), [articles[row].label for row in rows]
        self._append("articles", Spooled([articles[row].id for row in rows], labels, pack(counts)))
        self._lesson_bytes += WORD_BYTES * int(np.diff(counts.indptr) @ [label is not None for label in labels])
        if self._lesson_bytes >= LESSON_BYTES:  # Or Redis would hold every labelled article until the end.
            self._job.catch_up(clock.now())
            self._lesson_bytes = 0

    def finish(self) -> Iterator[tuple[list[str], list[Answers]]]:
        """Train and publish, then give ids and their answers, without stories. A later answer for an id wins."""
        if not any(self._folder.glob("*.articles")):
            return
        self._job.run_now(clock.now(), self._pages())
        status = model_status(self._enricher.namespace)
        for batch in self._read("articles", Spooled):
            yield batch.ids, self._enricher.classify(unpack([batch.bags]), batch.labels, status)

    def _pages(self) -> list[Page]:
        pages = list(self._read("sample", Page))
        if not pages:
            return []
        return Sample.of(pages, self._enricher.models.sample_size).pages(min(page.arrived for page in pages))

    def _append(self, kind: str, entry: object) -> None:
        data = msgspec.msgpack.encode(entry)
        try:
            with (self._folder / f"{self._name}.{kind}").open("ab") as file:
                file.writelines([len(data).to_bytes(LENGTH_BYTES), data])
        except OSError as error:
            raise NewsfoldError(f"cannot keep word counts in {self._folder} (TMPDIR): {error.strerror}") from None

    def _read(self, kind: str, entry: type[Entry]) -> Iterator[Entry]:
        for path in sorted(self._folder.glob(f"*.{kind}")):
            with path.open("rb") as file:
                while length := file.read(LENGTH_BYTES):
                    yield msgspec.msgpack.decode(file.read(int.from_bytes(length)), type=entry)
