"""The console's forms that are posted: who ran an article, and editors' corrections."""

import re
from urllib.parse import unquote

import msgspec
from starlette.datastructures import FormData, UploadFile
from starlette.responses import RedirectResponse, Response

from newsfold.state.queries.articles import headlines
from newsfold.state.queries.pickups import Pickup
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.errors import NotFound, UsageError
from newsfold.web import writing
from newsfold.web.bodies import pasted_article, uploaded_articles
from newsfold.web.endpoints import Endpoint
from newsfold.web.parameters import Offset
from newsfold.web.rendering import Screen, link
from newsfold.web.visit import Visit

CORRECTIONS = 50  # On a page.
OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")


def pickup_form(visit: Visit) -> Screen:
    return Screen("pickups", text="", report=None)


def pickup_report(visit: Visit, form: FormData) -> Screen | Response:
    """Of an uploaded file, or else of a pasted article. A stored URL or id opens that article."""
    from newsfold.consumers.files.tables import csv_bytes

    text, file, inputs = str(form.get("text", "")).strip(), form.get("file"), visit.index.inputs
    try:
        if isinstance(file, UploadFile) and file.filename:
            articles = uploaded_articles(file.file.read(), file.filename, inputs)
        elif not text:
            raise UsageError("paste an article, or choose a file")
        elif len(text.split(None, 1)) == 1 and (stored := _stored(visit, text)):
            return RedirectResponse(stored, 303)
        else:
            articles = [pasted_article(text, inputs)]
        if not articles:
            raise UsageError("that file holds no articles")
    except (UsageError, NotFound, Rejected) as problem:
        return Screen("pickups", problem, text=text, report=None)
    report = list(visit.index.pickups_of(articles))
    if form.get("format") != "csv":
        return Screen("pickups", text=text, report=report)
    table = csv_bytes(Pickup.__struct_fields__, [row for rows in report for row in rows])
    return Response(table, media_type="text/csv", headers={"Content-Disposition": 'attachment; filename="pickups.csv"'})


def corrections(visit: Visit, offset: Offset = 0) -> Screen:
    page = writing.corrections(visit, CORRECTIONS, offset)
    with visit.index.connected() as namespace:
        named = headlines(namespace, [id for made in page.items for id in made.ids])
    return Screen("corrections", page=page, articles={a.id: a for a in named}, pager=(offset, CORRECTIONS))


def correct(visit: Visit, form: FormData) -> RedirectResponse:
    """Leads back to the page that the form is on."""
    asked = _asked(form)
    if asked.action == "merge-stories":
        if len(asked.stories) < 2:
            raise UsageError("choose two stories or more to merge")
        for other in asked.stories[2:]:
            visit.index.merge_stories(asked.stories[0], other)
    asked.stories = asked.stories[:2]
    writing.correct(visit.index, asked)
    back = str(form.get("back", ""))
    return RedirectResponse(
        (back if OWN_PAGE.fullmatch(back) else "/corrections") + ("#undone" if asked.undo else "#made"), 303
    )


def _asked(form: FormData) -> writing.NewCorrection:
    """Ids come percent-encoded, since a browser rewrites the line breaks in a field."""
    fields = {
        "action": form.get("action"),
        "ids": [unquote(str(id)) for id in form.getlist("ids")],
        "stories": [story for story in (str(given).strip() for given in form.getlist("stories")) if story],
        "label": form.get("label"),
        "undo": "undo" in form,
    }
    try:
        return msgspec.convert(fields, writing.NewCorrection)
    except msgspec.ValidationError:
        raise UsageError("that form is not one of the console's") from None


def _stored(visit: Visit, word: str) -> str | None:
    """The page of what has this URL or id."""
    if named := visit.index.named(word):
        return link(f"/{named.kind}", id=named.id)
    if word.lower().startswith(("http://", "https://")):
        raise NotFound("no stored article has that URL, and newsfold fetches no pages: paste the article's text")
    return None


ENDPOINTS = [
    Endpoint("/pickups", pickup_form),
    Endpoint("/pickups", pickup_report, "comparing"),
    Endpoint("/corrections", corrections),
    Endpoint("/corrections", correct, "writing"),
]
