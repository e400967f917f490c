"""JSON Lines and messages that are safe to show on a terminal."""

import re
import sys
from collections.abc import Iterable
from typing import Any

import msgspec

# Control characters, line separators, overrides of the writing direction, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_C1_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")
_encoder = msgspec.json.Encoder()


def harmless(text: str) -> str:
    """Text as one line that cannot steer a terminal: line breaks become spaces, and controls are spelled out."""
    return _UNSAFE.sub(lambda match: " " if match[0] in "\t\n\r" else ascii(match[0])[1:-1], text)


def json_lines(items: Iterable[Any]) -> bytes:
    """JSON escapes the C0 controls. A terminal obeys the C1 controls too, so they get the same treatment."""
    data = _encoder.encode_lines(items)
    return _C1_CONTROL.sub(lambda match: b"\\u%04x" % match[0][1], data) if b"\xc2" in data else data


def print_lines(items: Iterable[Any]) -> None:
    """Write JSON Lines to standard output, in UTF-8 whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(json_lines(items))
    sys.stdout.buffer.flush()
