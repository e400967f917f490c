"""What was guessed at, or left unread, in records that were accepted."""

from collections.abc import Iterator

from newsfold.stream.articles.decode import Decoder
from newsfold.stream.articles.fields import UNNAMED, listed
from newsfold.stream.articles.names import CONTAINED
from newsfold.stream.articles.rejected import quoted


def notes_on(decoder: Decoder, *, tell_lacks: bool = True) -> Iterator[str]:
    """Clean input gives none. `tell_lacks` is whether a lack of texts or dates is worth telling."""
    keys, found, dates = decoder.picker.keys, decoder.picker.found, decoder.dates
    if dates.unreadable:
        yield (
            f"unreadable dates, taken as absent: {dates.unreadable:,}, such as {dates.first_unreadable}. "
            "Give their spelling with --date-format, such as %d/%m/%Y."
        )
    fields = f"The fields are {listed(keys)}"
    for field, path in decoder.mapping.items():
        if path and keys and field not in found:
            yield f"--field {field}={path} matched no record. {fields}."
    if tell_lacks and "title" in found and "text" not in {*found, *decoder.mapping}:
        yield f"no record has a text, so only headlines were read. {fields}; name one with --field text=NAME."
    for field, place in found.items():
        if place.rank >= CONTAINED:
            what = "publication date" if place.rank == UNNAMED else field
            yield f"took {quoted(place.path[0])} as the {what}; choose another with --field {field}=NAME."
    has_dates = decoder.has_dates or dates.unreadable or "published_at" in decoder.mapping
    if tell_lacks and found.keys() & {"title", "text"} and not has_dates:
        dated = f" There are dates in {listed(decoder.picker.dated)}." if decoder.picker.dated else ""
        yield (
            "no publication date was found, so recurring items may merge and old news may trend."
            f"{dated} Name the column with --field published_at=NAME, or say there is none with --field published_at=."
        )
