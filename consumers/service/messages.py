"""Kafka messages to a batch: articles, tombstones and journalled corrections, with the rejects set aside."""

from contextlib import suppress

import msgspec

from newsfold.consumers.kafka.broker import Message
from newsfold.consumers.kafka.produce import ALREADY_MAPPED
from newsfold.consumers.pipeline.batch import Batch, Special
from newsfold.consumers.service.headers import sent_at
from newsfold.state.partitions import Span, partition_name
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.articles.settings import MAX_LENGTHS, InputSettings
from newsfold.stream.corrections import Correction, read_journal


class Decoded(msgspec.Struct):
    batch: Batch
    corrections: list[Correction] = []
    rejects: list[tuple[Message, Rejected]] = []
    topics: set[str] = set()  # Those that gave a valid article.

    def add(self, article: Article, message: Message, partition: str, special: Special | None) -> None:
        batch, received = self.batch, sent_at(message)
        if special:
            batch.special[len(batch.articles)] = special
        if not received:
            batch.untimed[len(batch.articles)] = partition, message.offset
        batch.articles.append(article)
        batch.received.append(received or batch.now)


class MessageReader:
    def __init__(self, inputs: InputSettings) -> None:
        self.decoder = Decoder(inputs)
        self._unmapped = Decoder(InputSettings(max_article_bytes=inputs.max_article_bytes))

    def read_articles(self, messages: list[Message], span: Span, decoded: Decoded) -> None:
        """Messages that the namespace has seen are read again only to refill a shard."""
        for message in messages:
            seen = message.offset < span.linked
            try:
                found = self._read(message, span.partition)
            except Rejected as rejection:
                if not seen:
                    decoded.rejects.append((message, rejection))
                continue
            if isinstance(found, Article):
                decoded.add(found, message, span.partition, Special.REPLAY if seen else None)
                decoded.topics.add(message.topic)
            elif not seen:
                decoded.add(Article(found), message, span.partition, Special.TOMBSTONE)

    def holds_article(self, message: Message) -> bool:
        return isinstance(self._read_if_valid(message), Article)

    def is_keyed_by_id(self, message: Message) -> bool:
        """Whether it sends or deletes the article that its key names."""
        found = self._read_if_valid(message)
        return found.id.encode() == message.key if isinstance(found, Article) else found is not None

    def _read_if_valid(self, message: Message) -> Article | str | None:
        with suppress(Rejected):
            return self._read(message, partition_name(message.topic, message.partition))
        return None

    def _read(self, message: Message, partition: str) -> Article | str:
        """An article, or the id of one to delete."""
        if message.value is None:
            return _tombstone_id(message.key)
        decoder = self._unmapped if ALREADY_MAPPED in message.headers else self.decoder
        return decoder.decode(message.value, f"{partition}/{message.offset}", message.key)


def read_corrections(messages: list[Message], span: Span, namespaces: set[str], decoded: Decoded) -> None:
    """Those that were made in these namespaces."""
    for message in messages:
        if message.offset >= span.linked:
            try:
                namespace, correction = read_journal(message.value or b"")
            except ValueError as error:
                decoded.rejects.append((message, Rejected("malformed", f"not a correction: {error}")))
                continue
            if namespace in namespaces:
                decoded.corrections.append(correction)


def _tombstone_id(key: bytes | None) -> str:
    with suppress(UnicodeDecodeError):
        if key and len(id := key.decode()) <= MAX_LENGTHS["id"]:
            return id
    raise Rejected("bad_id", "a tombstone's key must be the article's id, in UTF-8")
