"""Reads a payload by its schema, in each of the registry's three languages."""

import io
import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from newsfold.consumers.registry.client import Registry, Schema
from newsfold.consumers.registry.settings import RegistryUnavailable
from newsfold.stream.articles.rejected import Rejected, quoted
from newsfold.stream.articles.values import parse_json

Parser = Callable[[bytes], Any]

_ROOT, _COMPILED = "newsfold-message.proto", "newsfold-message.bin"
# Kafka Connect's schemas import this, and the registry takes it as known. It only defines options.
_BUILT_IN = {
    "confluent/meta.proto": """syntax = "proto3"; package confluent; import "google/protobuf/descriptor.proto";
        message Meta { string doc = 1; map<string, string> params = 2; repeated string tags = 3; }
        extend google.protobuf.FileOptions { Meta file_meta = 1088; }
        extend google.protobuf.MessageOptions { Meta message_meta = 1088; }
        extend google.protobuf.FieldOptions { Meta field_meta = 1088; }
        extend google.protobuf.EnumOptions { Meta enum_meta = 1088; }
        extend google.protobuf.EnumValueOptions { Meta enum_value_meta = 1088; }""",
    "confluent/type/decimal.proto": """syntax = "proto3"; package confluent.type;
        message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }""",
    "google/type/date.proto": """syntax = "proto3"; package google.type;
        message Date { int32 year = 1; int32 month = 2; int32 day = 3; }""",
    "google/type/timeofday.proto": """syntax = "proto3"; package google.type;
        message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }""",
}


def parser(registry: Registry, schema: Schema) -> Parser:
    """The parser raises Rejected for a payload that does not fit, and for every one if the schema is not valid."""
    if schema.kind == "JSON":
        return parse_json
    if schema.kind not in _LANGUAGES:
        return partial(_refuse, f"the message's schema is of the unknown type {quoted(schema.kind)}")
    references = registry.references(schema)
    # These libraries raise errors of many types, none of them documented.
    try:
        parse = _LANGUAGES[schema.kind](schema.text, references)
    except OSError as error:
        raise RegistryUnavailable(f"cannot compile a schema from the registry: {error}") from None
    except Exception as error:
        return partial(_refuse, f"the message's schema is not valid: {quoted(error)}")

    def checked(payload: bytes) -> Any:
        try:
            return parse(payload)
        except Exception as error:
            raise Rejected("malformed", f"the message does not fit its schema: {quoted(repr(error))}") from None

    return checked


def _refuse(problem: str, payload: bytes) -> Any:
    raise Rejected("malformed", problem)


def _avro(text: str, references: dict[str, str]) -> Parser:
    import fastavro

    named: dict[str, Any] = {}
    for reference in references.values():
        fastavro.parse_schema(json.loads(reference), named)
    schema = fastavro.parse_schema(json.loads(text), named)
    return lambda payload: fastavro.schemaless_reader(io.BytesIO(payload), schema, None)


def _protobuf(text: str, references: dict[str, str]) -> Parser:
    import fastavro
    from google.protobuf import descriptor_pool, json_format, message_factory

    pool = descriptor_pool.DescriptorPool()
    for file in _compiled(_BUILT_IN | references | {_ROOT: text}):
        pool.Add(file)
    messages = list(pool.FindFileByName(_ROOT).message_types_by_name.values())

    def parse(payload: bytes) -> Any:
        stream = io.BytesIO(payload)

        def number() -> Any:  # Confluent writes these as Avro does.
            return fastavro.schemaless_reader(stream, "long", None)

        # The payload opens with the path to its type among the file's nested types. An empty one means the first.
        first, *rest = [number() for _ in range(number())] or [0]
        kind = messages[first]
        for place in rest:
            kind = kind.nested_types[place]
        message = message_factory.GetMessageClass(kind).FromString(stream.read())
        return json_format.MessageToDict(message, preserving_proto_field_name=True, descriptor_pool=pool)

    return parse


def _compiled(files: dict[str, str]) -> Any:
    """The descriptors of the root file and its imports. Registries give a schema as text, which only protoc reads."""
    from google.protobuf.descriptor_pb2 import FileDescriptorSet

    with TemporaryDirectory(prefix="newsfold-") as name:
        folder = Path(name).resolve()
        for file, text in files.items():
            if not (path := (folder / file).resolve()).is_relative_to(folder):
                raise ValueError(f"it imports {file}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        protoc = [sys.executable, "-P", "-m", "grpc_tools.protoc", "-I.", "--include_imports", "-o", _COMPILED, _ROOT]
        done = subprocess.run(protoc, cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise ValueError(done.stderr.removeprefix(_ROOT))
        return FileDescriptorSet.FromString((folder / _COMPILED).read_bytes()).file


_LANGUAGES = {"AVRO": _avro, "PROTOBUF": _protobuf}
