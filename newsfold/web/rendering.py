"""Fills the templates. Every value is escaped, so that what articles say stays text."""

import re
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

import jinja2
from starlette.responses import Response

from newsfold.state.queries.times import as_given, hours_between, zone_of_date
from newsfold.stream.clock import iso, now
from newsfold.web.parameters import Filters
from newsfold.web.visit import Visit

if TYPE_CHECKING:
    from newsfold.state.queries.stories import Story

# The first that matches wins: Japanese and Korean use Han characters too.
SCRIPTS = {
    "ja": re.compile("[\u3041-\u30fa]"),
    "ko": re.compile("[\uac00-\ud7a3]"),
    "zh": re.compile("[\u3400-\u9fff]"),
    "th": re.compile("[\u0e01-\u0e5b]"),
    "": re.compile("[\u0370-\u1dff]"),  # Other alphabets, each of many languages.
}
WEB_ADDRESS = re.compile(r"https?://[^\s/\\]", re.IGNORECASE | re.ASCII)
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Screen:
    """A page to show. A `problem` sets its status, and is told above the form that it came from."""

    def __init__(self, template: str, problem: Exception | None = None, **values: Any) -> None:
        self.template, self.problem, self.values = template, problem, values


def language(text: str) -> str:
    """Judged by script alone. It has the browser choose the right glyphs and line breaks."""
    found = next((tag for tag, script in SCRIPTS.items() if script.search(text)), "en")
    if found != "zh":
        return found
    simplified, traditional = (text.encode(charset, "replace").count(b"?") for charset in ("gb2312", "big5"))
    return "zh-Hant" if traditional < simplified else "zh-Hans"


def link(path: str, **parameters: Any) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value})
    return f"{path}?{query}" if query else path


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def duration(hours: float) -> str:
    minutes = round(hours * 60)
    if minutes < 60:
        return f"{minutes} min"
    return f"{hours:.1f}".removesuffix(".0") + " h" if hours < 48 else f"{hours / 24:,.0f} days"


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(language=language, counted=counted, duration=duration, as_given=as_given, quoted=quote)
_templates.tests.update(web_address=WEB_ADDRESS.match)
_templates.globals.update(link=link, hours_between=hours_between, zone_of_date=zone_of_date)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)


def atom_feed(visit: Visit, stories: "list[Story]", filters: Filters, sort: str) -> Response:
    updated = max((story.updated_at for story in stories), default=iso(now()))
    feed = render("stories.atom", visit=visit, stories=stories, filters=filters, sort=sort, updated=updated)
    return Response(NOT_XML.sub("", feed), media_type="application/atom+xml; charset=utf-8")
