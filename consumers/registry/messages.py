"""A Kafka message's key and value to an article or a deletion, however they are encoded."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any
from uuid import UUID

import msgspec

from newsfold.consumers.registry.settings import RegistrySettings
from newsfold.stream.articles.article import Article, Deletion
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.fields import KAFKA_KEY
from newsfold.stream.articles.python_values import as_json
from newsfold.stream.articles.rejected import Rejected, Unnamed, oversized
from newsfold.stream.articles.settings import MAX_LENGTHS, InputSettings
from newsfold.stream.articles.values import as_string, parse_json
from newsfold.stream.errors import UsageError

if TYPE_CHECKING:
    from newsfold.consumers.registry.schemas import Parser

# Confluent's framing: a byte that says how the schema is named, then its number or its GUID, then the payload.
_FRAME_BYTES = {b"\0": 5, b"\1": 17}
# Newer producers can put the frame in a header instead.
KEY_FRAME, VALUE_FRAME = "__key_schema_id", "__value_schema_id"
_CACHED_SCHEMAS = 1000


class MessageDecoder:
    """Making one checks the settings, and asks the registry nothing.

    >>> MessageDecoder(InputSettings(), RegistrySettings()).read(None, b'{"id": 3}', "news/0/7").id
    '3'
    """

    def __init__(self, inputs: InputSettings, settings: RegistrySettings) -> None:
        self.decoder = Decoder(inputs)
        self._uses_key = KAFKA_KEY in self.decoder.mapping.values()
        self._parser = lru_cache(_CACHED_SCHEMAS)(self._fetch_parser)
        self._registry = None
        if settings.schema_registry:
            if not (find_spec("fastavro") and find_spec("grpc_tools")):
                raise UsageError("--schema-registry needs more libraries: install newsfold[registry]")
            from newsfold.consumers.registry.client import Registry

            self._registry = Registry(settings)

    def read(
        self, value: bytes | None, key: bytes | None, position: str, headers: Mapping[str, bytes | None] | None = None
    ) -> Article:
        """An Article or a Deletion. Raises Rejected, or RegistryUnavailable: then read the message again later."""
        if headers:
            key = key and (headers.get(KEY_FRAME) or b"") + key
            value = value and (headers.get(VALUE_FRAME) or b"") + value
        if value is None:
            return self._tombstone(key)
        try:
            plain_key = self._plain(key) if self._uses_key else key
            if value[:1] not in _FRAME_BYTES:
                return self.decoder.decode(value, position, plain_key)
            return self.decoder.convert(self._unframed(value), position, plain_key)
        except Unnamed:
            if not key:
                raise
            return self._tombstone(key)

    def _tombstone(self, key: bytes | None) -> Deletion:
        if not key or self.decoder.mapping.get("id") == KAFKA_KEY:
            return _deletion(self._plain(key))
        named: Any = key
        if _is_framed(key):
            named = self._unframed(key)
        elif key.startswith((b"{", b'"')):  # As Kafka Connect writes a row's primary key.
            with suppress(Rejected):
                named = parse_json(key)
        if isinstance(named, dict) and named.keys() == {"schema", "payload"}:
            named = named["payload"]
        return self.decoder.deletion(named) if isinstance(named, dict) else _deletion(named)

    def _plain(self, key: bytes | None) -> bytes | None:
        """What `@key` stands for: the key itself or, if it is framed, the one value that it holds."""
        if not key or not _is_framed(key):
            return key
        value = as_json(self._unframed(key))
        if isinstance(value, dict) and len(value) == 1:
            [value] = value.values()
        return value.encode(errors="replace") if isinstance(value, str) else msgspec.json.encode(value)

    def _unframed(self, data: bytes) -> Any:
        size = _FRAME_BYTES[data[:1]]
        if len(data) > self.decoder.max_bytes + size:
            raise oversized(self.decoder.max_bytes)
        if len(data) < size:
            raise Rejected("malformed", "the message is neither JSON nor in a schema registry's framing")
        return self._parser(data[:size])(data[size:])

    def _fetch_parser(self, frame: bytes) -> "Parser":
        if not self._registry:
            raise Rejected("malformed", "the message is framed for a schema registry; name it with --schema-registry")
        from newsfold.consumers.registry.schemas import parser

        id = int.from_bytes(frame[1:]) if frame.startswith(b"\0") else str(UUID(bytes=frame[1:]))
        return parser(self._registry, self._registry.schema(id))


def _is_framed(key: bytes) -> bool:
    # A key without a frame may well begin with a zero, as a binary number does.
    return len(key) > _FRAME_BYTES.get(key[:1], len(key))


def _deletion(key: Any) -> Deletion:
    with suppress(Rejected):
        id = as_string("id", as_json(key))
        if 0 < len(id) <= MAX_LENGTHS["id"] and not id.startswith("\0"):
            return Deletion(id)
    raise Rejected("bad_id", "a tombstone's key must be the article's id in UTF-8, or a record that holds it")
