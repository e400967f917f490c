"""The API's OpenAPI description, drawn from the annotations of its functions."""

import functools
import inspect
from importlib.metadata import version
from typing import Any, get_type_hints

import msgspec
from starlette.responses import Response

from newsfold.web import api, writing
from newsfold.web.parameters import parameters

REFERENCE = "#/components/schemas/{name}"
ENDPOINTS = [*api.ENDPOINTS, *writing.ENDPOINTS]


class Problem(msgspec.Struct):
    """Why a request failed."""

    error: str


class NewArticle(msgspec.Struct):
    """An article as it is sent to Kafka. It needs a title or a text."""

    id: str | int | None = None
    title: str | None = None
    text: str | None = None
    published_at: str | float | None = None


BODIES: dict[Any, Any] = {
    api.check: NewArticle,
    api.pickups: NewArticle | list[NewArticle],
    writing.add_articles: NewArticle | list[NewArticle],
    writing.add_correction: writing.NewCorrection,
}
ATOM = {"description": "The feed.", "content": {"application/atom+xml": {"schema": {"type": "string"}}}}


@functools.cache
def description() -> dict[str, Any]:
    from newsfold.consumers.copies import check, explain
    from newsfold.state.queries import search, stories

    names = vars(check) | vars(explain) | vars(search) | vars(stories)
    answers = {e.view: get_type_hints(e.view, localns=names)["return"] for e in ENDPOINTS}
    kinds = [Problem, *BODIES.values(), *(kind for kind in answers.values() if kind is not Response)]
    found, components = msgspec.json.schema_components(kinds, ref_template=REFERENCE)
    schemas, paths = dict(zip(kinds, found, strict=True)), dict[str, Any]()
    for endpoint in ENDPOINTS:
        path, view = endpoint.path, endpoint.view
        answer = ATOM if answers[view] is Response else _json("The answer.", schemas[answers[view]])
        operation: dict[str, Any] = {
            "operationId": view.__name__,
            "summary": inspect.getdoc(view),
            "parameters": [_parameter(parameter, path) for parameter in parameters(view)],
            "responses": {"200": answer, "default": _json("Why there is none.", schemas[Problem])},
        }
        if view in BODIES:
            operation["requestBody"] = _json("What is posted.", schemas[BODIES[view]]) | {"required": True}
        if endpoint.work == "writing":
            operation["security"] = [{"token": []}]
        paths.setdefault(path, {})[endpoint.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "newsfold", "version": version("newsfold")},
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{}, {"token": []}],
    }


def _parameter(parameter: inspect.Parameter, path: str) -> dict[str, Any]:
    required = parameter.default is parameter.empty
    return {
        "name": parameter.name,
        "in": "path" if f"{{{parameter.name}}}" in path else "query",
        "required": required,
        "schema": msgspec.json.schema(parameter.annotation) | ({} if required else {"default": parameter.default}),
    }


def _json(about: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": about, "content": {"application/json": {"schema": schema}}}
