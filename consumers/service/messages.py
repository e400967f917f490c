"""Kafka messages to a batch: articles, tombstones and journaled corrections, with the rejects set aside."""

from collections.abc import Callable, Collection

import msgspec

from newsfold.consumers.kafka.broker import Message
from newsfold.consumers.kafka.produce import ALREADY_MAPPED
from newsfold.consumers.kafka.records import pack_headers
from newsfold.consumers.pipeline.batch import Batch, Special
from newsfold.consumers.service.intake import Polled
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.articles.settings import MAX_LENGTHS, InputSettings
from newsfold.stream.corrections import Correction

_PRODUCED = pack_headers([ALREADY_MAPPED])


class Journaled(Correction):
    """A message of the corrections topic."""

    namespace: str

    @property
    def key(self) -> bytes:
        """Compaction keeps the last correction of each article or pair."""
        return msgspec.json.encode([self.namespace, *self.ids])


class Decoded(msgspec.Struct):
    batch: Batch
    separations: list[Correction] = []
    rejects: list[tuple[Message, Rejected]] = []


class MessageReader:
    def __init__(self, inputs: InputSettings, corrections_topic: str, namespaces: Collection[str]) -> None:
        self.decoder = Decoder(inputs)
        self._unmapped = Decoder(InputSettings(max_article_bytes=inputs.max_article_bytes))
        self._corrections_topic = corrections_topic
        self._namespaces = namespaces

    def read(self, polled: Polled, now: int, vet: Callable[[Article], None]) -> Decoded:
        decoded = Decoded(batch := Batch([], [], now, spans=list(polled.spans.values())))
        for part, messages in polled.messages.items():
            span = polled.spans[part]
            for message in messages:
                seen = message.offset < span.linked
                if seen and (message.value is None or part.topic == self._corrections_topic):
                    continue
                received = message.timestamp if message.timestamp > 0 else now
                try:
                    if part.topic == self._corrections_topic:
                        self._correction(message, decoded)
                    elif message.value is None:
                        _add(batch, Article(_tombstone_id(message.key)), received, Special.TOMBSTONE)
                    else:
                        decoder = self._unmapped if message.packed_headers == _PRODUCED else self.decoder
                        article = decoder.decode(message.value, f"{span.partition}/{message.offset}", message.key)
                        vet(article)
                        _add(batch, article, received, Special.REPLAY if seen else None)
                except Rejected as rejection:
                    if not seen:
                        decoded.rejects.append((message, rejection))
        return decoded

    def _correction(self, message: Message, decoded: Decoded) -> None:
        try:
            entry = msgspec.json.decode(message.value or b"", type=Journaled)
        except ValueError as error:
            raise Rejected("malformed", f"not a correction: {error}") from None
        if entry.namespace not in self._namespaces:
            return
        if entry.action == "delete":
            _add(decoded.batch, Article(entry.ids[0]), entry.at, Special.RETRACTION)
        else:
            decoded.separations.append(Correction(entry.action, sorted(entry.ids), entry.at))


def _add(batch: Batch, article: Article, received: int, special: Special | None) -> None:
    if special:
        batch.special[len(batch.articles)] = special
    batch.articles.append(article)
    batch.received.append(received)


def _tombstone_id(key: bytes | None) -> str:
    try:
        if key and len(id := key.decode()) <= MAX_LENGTHS["id"]:
            return id
    except UnicodeDecodeError:
        pass
    raise Rejected("bad_id", "a tombstone's key must be the article's id, in UTF-8")
