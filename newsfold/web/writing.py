"""The JSON API's routes that change what is stored, and the list of corrections."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from newsfold.engine.corrections import MadeCorrection
from newsfold.engine.index import Index
from newsfold.state.queries.pages import Page, next_offset
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.errors import UsageError
from newsfold.stream.results import Result
from newsfold.web.bodies import posted_articles
from newsfold.web.endpoints import Endpoint
from newsfold.web.parameters import Id, Limit, Offset
from newsfold.web.visit import Visit

TAKES = {
    "join": "two ids",
    "separate": "two ids",
    "merge-stories": "two stories",
    "move": "one id, and one story or none",
    "label": "one id",
}


class NewCorrection(msgspec.Struct, forbid_unknown_fields=True):
    """A correction to make or, with `undo`, to take back."""

    action: Literal["join", "separate", "merge-stories", "move", "label"]
    ids: Annotated[list[Id], Meta(description="Two articles to join or separate, or one to move or label.")] = []
    stories: Annotated[list[Id], Meta(description="Two to merge, or the one to move to. None starts a story.")] = []
    label: str | None = None
    undo: bool = False


class Corrected(msgspec.Struct):
    """The results of the articles named or, for a merge, the story that it leaves."""

    results: list[Result] = []
    story_id: str | None = None


def add_articles(visit: Visit, body: bytes) -> Page[Result]:
    """Store one article or a list, and give a result for each. One that is not valid has the status `rejected`."""
    given = posted_articles(body, visit.index.inputs)
    valid = [article for article in given if isinstance(article, Article)]
    results = iter(visit.service.submit(valid) if valid else ())
    return Page([Result("", "rejected", rejection=str(a)) if isinstance(a, Rejected) else next(results) for a in given])


def corrections(visit: Visit, limit: Limit = 50, offset: Offset = 0) -> Page[MadeCorrection]:
    """The corrections that are in force, the newest first."""
    found = visit.index.corrections(limit + 1, offset)
    return Page(found[:limit], next_offset(offset + len(found), limit, offset))


def add_correction(visit: Visit, body: bytes) -> Corrected:
    """Make a correction, or undo one."""
    try:
        asked = msgspec.json.decode(body, type=NewCorrection)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"that is no correction: {str(error).replace('`', '')}") from None
    return correct(visit.index, asked)


def correct(index: Index, asked: NewCorrection) -> Corrected:
    undo = asked.undo
    match asked.action, asked.ids, asked.stories:
        case "join", [a, b], []:
            return Corrected(index.join(a, b, undo=undo))
        case "separate", [a, b], []:
            return Corrected(index.separate(a, b, undo=undo))
        case "merge-stories", _, [a, b]:
            return Corrected(story_id=index.merge_stories(a, b, undo=undo))
        case "move", [id], stories if undo or len(stories) <= 1:
            return Corrected([index.move(id, next(iter(stories), None), undo=undo)])
        case "label", [id], []:
            return Corrected([index.label(id, asked.label, undo=undo)])
    raise UsageError(f"{asked.action} takes {TAKES[asked.action]}")


ENDPOINTS = [
    Endpoint("/v1/articles", add_articles, "writing"),
    Endpoint("/v1/corrections", corrections),
    Endpoint("/v1/corrections", add_correction, "writing"),
]
