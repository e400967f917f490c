"""JSON Lines, JSON arrays and indented objects, cut into records without parsing them."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

from newsfold.consumers.files.input_file import MAX_DOCUMENT_BYTES, InputFile, Records
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.rejected import Rejected, oversized

_CHUNK_BYTES = 1 << 20
# How a file starts whose records are not one to a line.
_NOT_LINES = re.compile(
    rb"""\s* ( (//|\#|```) .*\n\s* )?
    ( \[ (?! \[ | .*\][ \t\r]*\n\s*\S )   # an array, unless it is just a bad first line
    | \{ (.*,)? [ \t\r]*\n\s*"            # an indented object
    | \{ [^\r\n]*\r\{                     # lines that end in CR alone
    )""",
    re.VERBOSE,
)
_STRING_BODY = rb'(?:[^"\\]++|\\.)*+'
_TO_BRACKET = re.compile(rb'(?:[^"{}\[\]]++|"' + _STRING_BODY + rb'")*+', re.DOTALL)
_OPEN_STRING = re.compile(rb'"' + _STRING_BODY, re.DOTALL)
ARRAY_OF_OBJECTS = re.compile(rb":\s*\[\s*\{")
_SEPARATORS = b", \t\r\n"


def read(file: InputFile, stream: io.BufferedReader, decoder: Decoder) -> Records:
    if file.encoding(stream) != "utf-8-sig":
        stream = io.BufferedReader(_Utf8(file.text(stream)))
    if stream.peek().startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    if file.format != "jsonl" and _NOT_LINES.match(stream.peek()):
        return split_objects(iter(partial(stream.read1, _CHUNK_BYTES), b""), decoder.max_bytes)
    return _lines(stream, decoder.max_bytes)


def _lines(stream: io.BufferedReader, limit: int) -> Records:
    number = 1
    while ahead := stream.peek():
        # The whole lines that have come are taken together. No more is waited for, as it may be a pipe.
        if lines := io.BytesIO(stream.read(ahead.rfind(b"\n", 0, limit) + 1)).readlines():
            yield number, lines
            number += len(lines)
        else:
            if line := _long_line(stream, limit):
                yield number, line
            number += 1


def _long_line(stream: io.BufferedReader, limit: int) -> bytes | Rejected | None:
    line = stream.readline(limit + len(b"\r\n"))
    if len(line) <= limit:
        return None if line.isspace() else line
    held, room, size = [line], _room(line, limit), len(line.rstrip(b"\r\n"))
    while line and not line.endswith(b"\n"):
        size += len(line := stream.readline(_CHUNK_BYTES))
        if size <= room:
            held.append(line)
    return b"".join(held).rstrip(b"\r\n") if size <= room else oversized(limit)


def _room(start: bytes, limit: int) -> int:
    """How large a record that is past the limit may grow. One with an array of objects may hold many articles."""
    return MAX_DOCUMENT_BYTES if ARRAY_OF_OBJECTS.search(start) else limit


def split_objects(chunks: Iterator[bytes], limit: int, *, one_array: bool = False) -> Records:
    """The objects at the top of a document, or in an array there. Counting brackets finds where each ends."""
    line, depth, in_array = 1, 0, False
    held: list[bytes] = []  # the value so far; past its room only its measures are kept
    size, newlines, room = 0, 0, limit
    for piece, bracket in chain(_pieces(chunks), [(b"", b"end")]):
        is_held, opened = size <= room, depth > 0
        if is_held:
            held.append(piece)
        size += len(piece)
        newlines += piece.count(b"\n")
        if depth and bracket == b"end":
            break
        if depth and bracket:
            size += 1
            depth += 1 if bracket in b"{[" else -1
            if is_held:
                held.append(bracket)
        if is_held and size > room == limit:
            room = _room(b"".join(held), limit)
        if not bracket or depth:
            continue
        if opened:
            yield line, b"".join(held) if size <= room else oversized(limit)
        else:
            gap = b"".join(held)
            if stray := gap.lstrip(_SEPARATORS):
                yield line + gap.count(b"\n") - stray.count(b"\n"), Rejected("malformed", "not a JSON object")
            if bracket == b"{" or (bracket == b"[" and in_array):
                depth = 1
            elif bracket == b"]" and one_array:
                return
            elif bracket in b"[]":
                in_array = bracket == b"["
        line, newlines = line + newlines, 0
        held, size, room = [bracket] if depth else [], depth, limit
    if depth and not in_array and size <= room and ARRAY_OF_OBJECTS.search(rest := b"".join(held)):
        yield line, rest  # A response that was cut short, whose whole articles can be saved.
    elif depth:
        yield line, Rejected("malformed", "a bracket or quote is never closed, so nothing from here on was read")
    elif in_array:
        yield line, Rejected("malformed", "the file ends before its array does")


def _pieces(chunks: Iterator[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """The bytes up to each bracket that is outside a string, and that bracket (empty at the end of a chunk)."""
    resume = b""  # reopens the string, and the escape, that the last chunk ended in
    for chunk in chunks:
        data, start, scan = resume + chunk, len(resume), 0
        while (end := _end(_TO_BRACKET, data, scan)) < len(data) and data[end : end + 1] != b'"':
            yield data[start:end], data[end : end + 1]
            start = scan = end + 1
        yield data[start:], b""
        resume = b'"' + data[_end(_OPEN_STRING, data, end) :] if end < len(data) else b""


def _end(pattern: re.Pattern[bytes], data: bytes, start: int) -> int:
    match = pattern.match(data, start)
    return match.end() if match else start


class _Utf8(io.RawIOBase):
    """Text as UTF-8 bytes. A lone surrogate becomes bytes that are not UTF-8."""

    def __init__(self, text: io.TextIOWrapper) -> None:
        self._text = text
        self._ready = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if count := self._ready.readinto(buffer):
            return count
        self._ready = io.BytesIO(self._text.read(_CHUNK_BYTES).encode(errors="surrogatepass"))
        return self._ready.readinto(buffer)
