"""What each record of a file comes to: an article, or the reason why it is none."""

from collections.abc import Iterator

from newsfold.consumers.files.formats.choose import records
from newsfold.consumers.files.input_file import InputFile
from newsfold.consumers.files.lines import harmless
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.envelopes import MOST_WRAPPINGS
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.errors import NewsfoldError, UsageError

# Records as they were given, with their articles; or one record, with why it has none.
Outcomes = Iterator[tuple[list[bytes], list[Article] | Rejected]]


def outcomes(file: InputFile, decoder: Decoder) -> Outcomes:
    """A rejection's message opens with the record's place."""
    decoder.prefix = f"{file.name}:"
    try:
        for position, found in records(file, decoder):
            if isinstance(found, list):
                yield from _run(file, int(position), found, decoder)
            else:
                yield from _one(file, position, found, decoder)
    except NewsfoldError as error:
        if not file.in_folder or isinstance(error, UsageError):
            raise
        yield [b""], Rejected("malformed", str(error))  # One of a folder's files costs only itself.


def _run(file: InputFile, first: int, lines: list[bytes], decoder: Decoder) -> Outcomes:
    """Clean lines are decoded together, and each unusual one on its own."""
    done = 0
    while done < len(lines):
        rest = map(lines.__getitem__, range(done, len(lines)))
        if not file.settings.array and (articles := decoder.decode_clean(rest, first + done)):
            yield lines[done : done + len(articles)], articles
            done += len(articles)
        if done < len(lines) and not lines[done].isspace():
            yield from _one(file, first + done, lines[done], decoder)
        done += 1


def _one(file: InputFile, position: int | str, record: bytes | Rejected, decoder: Decoder, depth: int = 0) -> Outcomes:
    """`depth` is the number of arrays that the record was taken out of."""
    if isinstance(record, Rejected):
        return iter([([b""], _placed(file, position, record))])
    may_open = depth < MOST_WRAPPINGS and file.format.startswith("json")
    if may_open and file.settings.array and not depth:
        return _opened(file, position, record, decoder, depth, Rejected("malformed", "not a valid JSON object"))
    try:
        return iter([([record], [decoder.decode(record, position)])])
    except Rejected as fault:
        if may_open and fault.reason in ("malformed", "too_large", "bad_encoding"):
            return _opened(file, position, record, decoder, depth, fault)
        return iter([([record], _placed(file, position, fault))])


def _opened(
    file: InputFile, position: int | str, record: bytes, decoder: Decoder, depth: int, fault: Rejected
) -> Outcomes:
    """The articles that a record holds or, if it holds none, its fault."""
    from newsfold.consumers.files.formats.wrapped import unwrapped

    try:
        items = unwrapped(record, decoder.mapping, None if depth else file.settings.array)
    except Rejected as rejection:
        items, fault = None, rejection
    if items is None:
        yield [record if len(record) <= decoder.max_bytes else b""], _placed(file, position, fault)
    for number, item in enumerate(items or (), 1):
        yield from _one(file, f"{position}[{number}]", item, decoder, depth + 1)


def _placed(file: InputFile, position: int | str, rejection: Rejected) -> Rejected:
    return Rejected(rejection.reason, harmless(f"{file.name}:{position}: {rejection}"))
