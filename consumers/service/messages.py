"""Kafka messages to a batch: articles, tombstones and journalled corrections, with the rejects set aside."""

from contextlib import suppress

import msgspec

from newsfold.consumers.kafka.broker import Message
from newsfold.consumers.kafka.produce import ALREADY_MAPPED
from newsfold.consumers.pipeline.batch import Batch, Special
from newsfold.consumers.registry.messages import MessageDecoder
from newsfold.consumers.registry.settings import RegistrySettings
from newsfold.consumers.service.headers import sent_at
from newsfold.state.partitions import Span, partition_name
from newsfold.stream.articles.article import Article, Deletion
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.articles.settings import InputSettings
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
    def __init__(self, inputs: InputSettings, registry: RegistrySettings) -> None:
        self._mapped = MessageDecoder(inputs, registry)
        self._unmapped = MessageDecoder(InputSettings(max_article_bytes=inputs.max_article_bytes), RegistrySettings())

    @property
    def unreadable_dates(self) -> int:
        return self._mapped.decoder.unreadable_dates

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
            if type(found) is not Deletion:
                decoded.add(found, message, span.partition, Special.REPLAY if seen else None)
                decoded.topics.add(message.topic)
            elif not seen:
                decoded.add(found, message, span.partition, Special.TOMBSTONE)

    def holds_article(self, message: Message) -> bool:
        return type(self._read_if_valid(message)) is Article

    def is_keyed_by_id(self, message: Message) -> bool:
        """Whether it sends or deletes the article that its key names."""
        found = self._read_if_valid(message)
        return found is not None and (message.value is None or found.id.encode() == message.key)

    def _read_if_valid(self, message: Message) -> Article | None:
        with suppress(Rejected):
            return self._read(message, partition_name(message.topic, message.partition))
        return None

    def _read(self, message: Message, partition: str) -> Article:
        position = f"{partition}/{message.offset}"
        if ALREADY_MAPPED in message.headers:
            return self._unmapped.read(message.value, message.key, position)
        return self._mapped.read(message.value, message.key, position, dict(message.headers))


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
