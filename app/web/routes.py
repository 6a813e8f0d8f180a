"""A route for each call in the table, with its OpenAPI description.

Bodies do not go through FastAPI's own parsing, which is several times slower on long lists of numbers than the
readers in `document/`, and would word its errors differently from the Python interface.
"""

from typing import Any

from fastapi import APIRouter, Response
from pydantic.json_schema import models_json_schema

from ..calls.call import Body, Call
from ..calls.table import CALLS
from .answering import endpoint

REFERENCE = "#/components/schemas/{model}"


def schemas() -> dict[str, Any]:
    """Those that the routes' descriptions refer to."""
    models = dict.fromkeys(call.body.schema for call in CALLS.values() if call.body and call.body.schema)
    _, found = models_json_schema([(model, "validation") for model in models], ref_template=REFERENCE)
    return dict(found["$defs"])


def describe_body(body: Body) -> dict[str, Any]:
    if body.schema is None:
        return {"type": "string"}
    if not body.beside_network:
        return {"$ref": REFERENCE.format(model=body.schema.__name__)}
    own = body.schema.model_json_schema(ref_template=REFERENCE)
    own.pop("$defs", None)
    properties = {"network": {"$ref": REFERENCE.format(model="Document")}, **own["properties"]}
    return own | {"properties": properties, "required": ["network", *own.get("required", [])]}


def describe_arguments(call: Call) -> dict[str, Any]:
    parameters = []
    for name, schema in (call.query.model_json_schema()["properties"] if call.query else {}).items():
        where = {"in": "path", "required": True} if f"{{{name}}}" in call.path else {"in": "query"}
        parameters.append({"name": name, **where, "description": schema.pop("description", ""), "schema": schema})
    if call.body is None:
        return {"parameters": parameters}
    content = {call.body.media_type: {"schema": describe_body(call.body), "example": call.body.example}}
    return {"parameters": parameters, "requestBody": {"required": True, "content": content}}


def describe_answers(call: Call) -> dict[int | str, dict[str, Any]]:
    answers: dict[int | str, dict[str, Any]] = {200: {"content": {call.answer: {}}}}
    if "{name}" in call.path:
        answers[404] = {"description": "Nothing has that name."}
    if call.body:
        answers[413] = {"description": "The body is past the limit."}
    if call.body or call.query:
        answers[422] = {"description": 'Bad input: `{"detail": [{"loc", "msg"}]}`.'}
    return answers


router = APIRouter()
for call in CALLS.values():
    summary, _, description = (call.prepare.__doc__ or "").partition("\n")
    router.add_api_route(
        call.path,
        endpoint,
        methods=[call.method],
        name=call.prepare.__name__,
        tags=[call.family],
        summary=summary,
        description=" ".join(description.split()) or summary,
        response_class=Response,
        responses=describe_answers(call),
        openapi_extra=describe_arguments(call),
    )
