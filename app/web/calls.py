"""How a POST call is declared, documented and run.

Bodies do not go through FastAPI's own parsing, which is several times slower on long lists of numbers than the
readers in `formats/`, and would word its errors differently from the Python interface.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Request, Response

from ..engine.network import Network
from ..formats.document import Document, parse_json, read_document
from ..formats.schema import Schema, place, unknown_key
from ..messages import InputError, message, quoted
from .encoding import json_response

LIGHT_BODY = 100_000
LIGHT_WORK = 5_000_000
"""Up to these sizes, in bytes and multiplications, a call is done sooner than it could be handed to a thread."""

heavy = CapacityLimiter(1)
"""Heavy calls wait for each other, which bounds a worker's memory and leaves it free to answer light ones."""

SCHEMAS: list[type[Schema]] = [Document]
"""The schemas that the OpenAPI description refers to."""

Result = TypeVar("Result")
Options = TypeVar("Options", bound=Schema)


@dataclass(frozen=True)
class Job:
    """A checked request. `run` gives a `Response`, or a value to send as JSON."""

    work: int
    """About how many multiplications `run` takes; see `formats/limits.py`."""
    run: Callable[[], Any]

    def respond(self) -> Response:
        answer = self.run()
        return answer if isinstance(answer, Response) else json_response(answer)


Prepare = Callable[[bytes, Mapping[str, str]], Job]
"""Turns a body and a query string into a job, or raises `InputError`."""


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
        async def endpoint(request: Request) -> Response:
            content, given = await request.body(), request.query_params
            if len(content) > LIGHT_BODY:
                return await to_thread.run_sync(lambda: prepare(content, given).respond(), limiter=heavy)
            job = prepare(content, given)
            return job.respond() if job.work <= LIGHT_WORK else await to_thread.run_sync(job.respond, limiter=heavy)

        summary, _, description = (prepare.__doc__ or "").partition("\n")
        parameters = query.model_json_schema()["properties"] if query else {}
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
                "parameters": [{"name": name, "in": "query", "schema": schema} for name, schema in parameters.items()],
            },
        )(endpoint)
        return prepare

    return declare
