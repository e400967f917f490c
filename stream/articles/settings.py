"""How records are read as articles, from Kafka and from files alike."""

from typing import Annotated

from newsfold.stream.settings import Settings, about

# The most characters in each field that is stored. An id may be as long as a URL, which stands in for it.
MAX_LENGTHS = {"id": 4096, "url": 4096, "title": 4096, "source": 512, "label": 200}


class InputSettings(Settings, frozen=True):
    field: Annotated[
        tuple[str, ...],
        about("Where a field is in your records, such as text=content.body or id=@key. `label=` ignores one."),
    ] = ()
    timezone: Annotated[str, about("Zone of the dates that name none, such as Asia/Shanghai or +08:00.")] = "UTC"
    date_format: Annotated[str | None, about("How dates are spelled, for strptime, such as %d/%m/%Y.")] = None
    max_article_bytes: Annotated[int, about("Reject a record that is larger, as JSON.", ge=1, le=2**26)] = 4_000_000
