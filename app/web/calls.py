"""How a POST call is declared and documented; `lanes.py` runs it.

Bodies do not go through FastAPI's own parsing, which is several times slower on long lists of numbers than the
readers in `document/`, and would word its errors differently from the Python interface.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from fastapi import APIRouter, Response

from ..document.document import Document, parse_json, read_document
from ..document.schema import Schema, place, unknown_key
from ..engine.network import Network
from ..messages import InputError, message, quoted
from .lanes import CALLS, MIDDLING_WORK, Job, Prepare, answer_call

__all__ = ["MIDDLING_WORK", "SCHEMAS", "Job", "json_body", "post", "read_network_and"]

SCHEMAS: list[type[Schema]] = [Document]
"""The schemas that the OpenAPI description refers to."""

Options = TypeVar("Options", bound=Schema)


def read_network_and(options: type[Options], body: bytes) -> tuple[Network, Options]:
    """Read a body of the form `{"network": document, …}`, whose other keys are the fields of `options`."""
    given = parse_json(body)
    if not isinstance(given, dict):
        raise InputError((), "error.type", place=place(()), found=quoted(given), expected=message("expected.object"))
    for key in given:
        if key != "network" and key not in options.model_fields and "layers" not in given:
            raise unknown_key((), key, ["network", *options.model_fields])
    if "network" not in given:
        raise InputError(("network",), "error.missing", place=place(()), key="network")
    try:
        network = read_document(given.pop("network"))
    except InputError as error:
        raise error.within("network") from None
    return network, options.read(given)


def json_body(example: Any, options: type[Schema] | None = None) -> dict[str, Any]:
    """Describes a body that is the document or, with `options`, those fields beside a `network`."""
    schema: dict[str, Any] = {"$ref": "#/components/schemas/Document"}
    if options:
        SCHEMAS.append(options)
        own = options.model_json_schema(ref_template="#/components/schemas/{model}")
        own.pop("$defs", None)
        properties = {"network": schema, **own["properties"]}
        schema = own | {"properties": properties, "required": ["network", *own.get("required", [])]}
    return {"application/json": {"schema": schema, "example": example}}


def post(
    router: APIRouter,
    path: str,
    body: dict[str, Any],
    *,
    query: type[Schema] | None = None,
    answer: str = "application/json",
) -> Callable[[Prepare], Prepare]:
    """Serve the decorated function at `path`. Its docstring and `body`, an OpenAPI content map, document the call."""

    def declare(prepare: Prepare) -> Prepare:
        CALLS[router.prefix + path] = prepare
        summary, _, description = (prepare.__doc__ or "").partition("\n")
        fields = query.model_json_schema()["properties"] if query else {}
        parameters = [
            {"name": name, "in": "query", "description": schema.pop("description", ""), "schema": schema}
            for name, schema in fields.items()
        ]
        router.post(
            path,
            name=prepare.__name__,
            summary=summary,
            description=" ".join(description.split()) or summary,
            response_class=Response,
            responses={
                200: {"content": {answer: {}}},
                413: {"description": "The body is past the limit."},
                422: {"description": 'Bad input: `{"detail": [{"loc", "msg"}]}`.'},
            },
            openapi_extra={
                "requestBody": {"required": True, "content": body},
                "parameters": parameters,
            },
        )(answer_call)
        return prepare

    return declare
