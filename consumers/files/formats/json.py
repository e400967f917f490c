"""JSON Lines, JSON arrays and indented objects, cut into records without parsing them."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from newsfold.consumers.files.input_file import InputFile, Records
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
_SEPARATORS = b", \t\r\n"


def read(file: InputFile, limit: int) -> Records:
    with file.open() as stream:
        if file.encoding(stream) != "utf-8-sig":
            stream = io.BufferedReader(_Utf8(file.text(stream)))
        if stream.peek().startswith(codecs.BOM_UTF8):
            stream.read(len(codecs.BOM_UTF8))
        if file.format != "jsonl" and _NOT_LINES.match(stream.peek()):
            yield from _values(iter(partial(stream.read1, _CHUNK_BYTES), b""), limit)
        else:
            yield from _lines(partial(stream.readline, limit + len(b"\r\n")), limit)


def _lines(readline: Callable[[], bytes], limit: int) -> Records:
    for number, line in enumerate(iter(readline, b""), 1):
        if len(line) > limit:
            whole = line.rstrip(b"\r\n")
            while line and not line.endswith(b"\n"):
                line = readline()
            yield number, whole if len(whole) <= limit else oversized(limit)
        elif not line.isspace():
            yield number, line


def _values(chunks: Iterator[bytes], limit: int) -> Records:
    """The objects at the top of a document, or in an array there. Counting brackets finds where each ends."""
    line, depth, in_array = 1, 0, False
    held, size, newlines = [], 0, 0  # the value so far; past the limit only its measures are kept
    for piece, bracket in chain(_pieces(chunks), [(b"", b"end")]):
        if size <= limit:
            held.append(piece)
        size += len(piece)
        newlines += piece.count(b"\n")
        if not bracket:
            continue
        if depth:
            if bracket == b"end":
                break
            held.append(bracket if size <= limit else b"")
            size += 1
            depth += 1 if bracket in b"{[" else -1
            if depth:
                continue
            yield line, b"".join(held) if size <= limit else oversized(limit)
        else:
            gap = b"".join(held)
            if stray := gap.lstrip(_SEPARATORS):
                yield line + gap.count(b"\n") - stray.count(b"\n"), Rejected("malformed", "not a JSON object")
            if bracket == b"{" or (bracket == b"[" and in_array):
                depth = 1
            elif bracket in b"[]":
                in_array = bracket == b"["
        line, newlines = line + newlines, 0
        held, size = [bracket] if depth else [], depth
    if depth:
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
