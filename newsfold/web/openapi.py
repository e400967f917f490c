"""The API's OpenAPI description, drawn from the annotations of its functions."""

import functools
import inspect
from importlib.metadata import version
from typing import Any, get_type_hints

import msgspec

from newsfold.web.api import VIEWS
from newsfold.web.endpoints import method, parameters

REFERENCE = "#/components/schemas/{name}"


class Problem(msgspec.Struct):
    """Why a request failed."""

    error: str


class NewArticle(msgspec.Struct):
    """An article as it is sent to Kafka. It needs a title or a text."""

    id: str | int | None = None
    title: str | None = None
    text: str | None = None
    published_at: str | float | None = None


@functools.cache
def description() -> dict[str, Any]:
    from newsfold.consumers.pipeline import inquiries

    answers = [get_type_hints(view, localns=vars(inquiries))["return"] for view in VIEWS.values()]
    (problem, article, *schemas), components = msgspec.json.schema_components(
        [Problem, NewArticle, *answers], ref_template=REFERENCE
    )
    paths = {}
    for (path, view), schema in zip(VIEWS.items(), schemas, strict=True):
        operation: dict[str, Any] = {
            "operationId": view.__name__,
            "summary": inspect.getdoc(view),
            "parameters": [_parameter(parameter, path) for parameter in parameters(view)],
            "responses": {"200": _json("The answer.", schema), "default": _json("Why there is none.", problem)},
        }
        if method(view) == "POST":
            operation["requestBody"] = _json("The article.", article) | {"required": True}
        paths[path] = {method(view).lower(): operation}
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
