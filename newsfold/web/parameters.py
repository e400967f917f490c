"""The parameters that views take. Their annotations say how each is read, checked and described."""

import difflib
import functools
import inspect
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import unquote

import msgspec
from msgspec import Meta
from msgspec import inspect as kinds
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException

from newsfold.state.queries.filters import Order
from newsfold.state.queries.pages import next_offset
from newsfold.stream.articles.settings import MAX_LENGTHS

MAX_LIMIT, MAX_OFFSET = 200, 100_000
TIMES = "A time, a date or an age such as 24h."


def _text(description: str) -> Meta:
    return Meta(max_length=MAX_LENGTHS["id"], description=description)


Id = Annotated[str, Meta(min_length=1, max_length=MAX_LENGTHS["id"])]
ArticleId = Annotated[Id, Meta(description="An article's id.")]
ArticleIds = Annotated[list[Id], Meta(max_length=MAX_LIMIT, description="An article's id. May be repeated.")]
Query = Annotated[str, _text("Words of a headline, or a whole id or URL.")]
Within = Annotated[str, _text("Only the articles of the story with this id.")]
Limit = Annotated[int, Meta(ge=1, le=MAX_LIMIT, description="The most items on a page.")]
Offset = Annotated[int, Meta(ge=0, le=MAX_OFFSET, description="How many items to skip: the last page's next_offset.")]
Sort = Annotated[Order, Meta(description="By articles in the last 24 hours of news, articles, sources or time.")]


class Filters(msgspec.Struct):
    """A view that takes `filters` takes each of these as a parameter."""

    q: Annotated[str, _text("Words that one of the story's headlines holds.")] = ""
    since: Annotated[str, _text(f"Its latest article is no earlier. {TIMES}")] = ""
    until: Annotated[str, _text(f"Its first article is no later. {TIMES}")] = ""
    label: Annotated[str, _text("The label of most of its articles.")] = ""
    topic: Annotated[str, _text("The topic id of most of its articles.")] = ""
    language: Annotated[str, _text("The language of most of its articles, such as en.")] = ""
    source: Annotated[str, _text("A source that ran one of its articles.")] = ""
    min_sources: Annotated[int, Meta(ge=0, le=2**31, description="The fewest sources.")] = 0

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in msgspec.structs.asdict(self).items() if value}


def next_page(total: int, limit: int, offset: int) -> int | None:
    """The next page's offset, unless a request could not ask for it."""
    return next_offset(min(total, MAX_OFFSET + 1), limit, offset)


@functools.cache
def parameters(view: Any) -> list[inspect.Parameter]:
    """Those that the path or the query gives."""
    own = inspect.signature(view).parameters
    filters = inspect.signature(Filters).parameters.values() if "filters" in own else ()
    return [*filters, *(found for name, found in own.items() if name not in ("visit", "filters", "body", "form"))]


def arguments(view: Any, query: QueryParams, path: Mapping[str, str]) -> dict[str, Any]:
    wanted = {parameter.name: parameter for parameter in parameters(view)}
    for name in query.keys() - wanted.keys():
        close = "".join(f"did you mean {other}? " for other in difflib.get_close_matches(name, wanted, 1))
        raise HTTPException(400, f"there is no parameter {name!r}: {close}this takes {', '.join(wanted) or 'none'}")
    found = {name: _argument(parameter, query, path) for name, parameter in wanted.items()}
    if "filters" in inspect.signature(view).parameters:
        found["filters"] = Filters(*map(found.pop, Filters.__struct_fields__))
    return found


def _argument(parameter: inspect.Parameter, query: QueryParams, path: Mapping[str, str]) -> Any:
    name, kind = parameter.name, kinds.type_info(parameter.annotation)
    kind = kind.type if isinstance(kind, kinds.Metadata) else kind
    # The query comes before the path, since browsers and proxies do not let an id such as `..` stand in a path.
    given = query.getlist(name) or ([unquote(path[name])] if name in path else [])
    if not any(given):  # A form sends its blank fields too.
        if parameter.default is parameter.empty:
            raise HTTPException(400, f"the parameter {name} is {'empty' if given else 'missing'}")
        return parameter.default
    try:
        repeated = isinstance(kind, kinds.ListType)
        return msgspec.convert(given if repeated else given[-1], parameter.annotation, strict=False)
    except msgspec.ValidationError:
        raise HTTPException(400, f"the parameter {name} must be {_allowed(kind)}") from None


def _allowed(kind: kinds.Type) -> str:
    match kind:
        case kinds.IntType():
            return f"a whole number from {kind.ge:,} to {kind.le:,}"
        case kinds.LiteralType():
            return "one of " + ", ".join(map(str, kind.values))
        case kinds.ListType():
            return f"given at most {kind.max_length:,} times, and never empty or over {MAX_LENGTHS['id']:,} characters"
    return f"at most {MAX_LENGTHS['id']:,} characters long"
