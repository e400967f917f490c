"""What each record of a file comes to: an article, or the reason why it is none."""

from collections.abc import Iterator

from newsfold.consumers.files.formats.choose import records
from newsfold.consumers.files.input_file import InputFile, Records
from newsfold.consumers.files.lines import harmless
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.envelopes import Several
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.errors import NewsfoldError, UsageError

Outcomes = Iterator[tuple[bytes, Article | Rejected]]


def outcomes(file: InputFile, decoder: Decoder) -> Outcomes:
    """Each record as it was given, and what it comes to. A rejection's message opens with the record's place."""
    decoder.prefix = f"{file.name}:"
    if file.settings.array and file.format.startswith("json"):
        return _opened_by_path(file, decoder)
    return _decoded(file, records(file, decoder), decoder)


def _decoded(file: InputFile, found: Records, decoder: Decoder) -> Outcomes:
    decode = decoder.decode
    try:
        for position, record in found:
            if isinstance(record, Rejected):
                yield b"", _placed(file, position, record)
                continue
            try:
                yield record, decode(record, position)
            except Rejected as rejection:
                may_hold_many = type(rejection) is Several or rejection.reason in ("too_large", "bad_encoding")
                if may_hold_many and file.format.startswith("json"):
                    yield from _opened(file, position, record, decoder, rejection)
                else:
                    yield record, _placed(file, position, rejection)
    except NewsfoldError as error:
        if not file.in_folder or isinstance(error, UsageError):
            raise
        yield b"", Rejected("malformed", str(error))  # One of a folder's files costs only itself.


def _opened_by_path(file: InputFile, decoder: Decoder) -> Outcomes:
    for position, record in records(file, decoder):
        if isinstance(record, Rejected):
            yield b"", _placed(file, position, record)
        else:
            fault = Rejected("malformed", "not a JSON object")
            yield from _opened(file, position, record, decoder, fault, file.settings.array)


def _opened(
    file: InputFile, position: int | str, record: bytes, decoder: Decoder, fault: Rejected, path: str | None = None
) -> Outcomes:
    """The articles that a record holds or, if it holds none, its fault."""
    from newsfold.consumers.files.formats.wrapped import unwrapped

    try:
        items = unwrapped(record, decoder.mapping, path)
    except Rejected as rejection:
        items, fault = None, rejection
    if items is None:
        return iter([(record if len(record) <= decoder.max_bytes else b"", _placed(file, position, fault))])
    return _decoded(file, ((f"{position}[{number}]", item) for number, item in enumerate(items, 1)), decoder)


def _placed(file: InputFile, position: int | str, rejection: Rejected) -> Rejected:
    return Rejected(rejection.reason, harmless(f"{file.name}:{position}: {rejection}"))
