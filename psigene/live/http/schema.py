"""The OpenAPI schema and its viewer, with what FastAPI cannot tell from the routes."""

from collections.abc import Iterable
from typing import Any

from fastapi import FastAPI, Response
from fastapi.openapi.docs import get_swagger_ui_html

from .access import Access
from .guard import LARGEST_BODY
from .messages import Event, Problem

_MEANINGS = {
    401: "The token is missing or wrong.",
    403: "The Host or the Origin is another site's.",
    404: "No point has that name.",
    409: "The simulation is not paused.",
    413: f"The body has more than {LARGEST_BODY} bytes.",
    422: "A value or the request's form is wrong. Nothing has changed.",
    500: "The model raised an error, which ends the run.",
    503: "No run is under way, or there are too many clients.",
}


def errors(statuses: Iterable[int]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`: these errors, and those that any request can meet."""
    return {
        status: {"model": Problem, "description": _MEANINGS[status]}
        for status in sorted({*statuses, 403, 413, 503})
    }


def document(app: FastAPI, access: Access) -> None:
    """Have `app` serve its whole schema, and the viewer at /docs."""
    generate = app.openapi
    app.openapi = lambda: app.openapi_schema or _complete(generate(), access)  # type: ignore[method-assign]
    app.add_api_route("/docs", _viewer, include_in_schema=False)


async def _viewer() -> Response:
    # The URL is relative so that it holds below a proxy's path.
    return get_swagger_ui_html(openapi_url="openapi.json", title="psigene")


def _complete(schema: dict[str, Any], access: Access) -> dict[str, Any]:
    components = schema["components"]
    for path in schema["paths"].values():
        for operation in path.values():
            _correct(operation["responses"], access)
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    if access.token:
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"token": []}]
    if access.public:
        schema["servers"] = [{"url": str(access.public).rstrip("/")}]
    return schema


def _correct(responses: dict[str, Any], access: Access) -> None:
    # FastAPI supposes a 422 of its own form wherever a route has a parameter.
    if "422" in responses and not _holds(responses["422"], Problem):
        del responses["422"]
    if _holds(success := responses["200"], Event):
        success["description"] = "Server-sent events. The schema is of each one's data."
        success["content"] = {
            "text/event-stream": success["content"]["application/json"]
        }
    if access.token:
        responses["401"] = responses["403"] | {"description": _MEANINGS[401]}
    # Past the limit on connections, the web server answers by itself.
    responses["503"]["content"]["text/plain"] = {"schema": {"type": "string"}}


def _holds(response: dict[str, Any], model: type) -> bool:
    reference = {"$ref": f"#/components/schemas/{model.__name__}"}
    return bool(response["content"].get("application/json") == {"schema": reference})
