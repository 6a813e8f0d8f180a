"""The FastAPI application. It keeps no state, so any number of workers can serve it."""

from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.openapi.utils import get_openapi
from pydantic.json_schema import models_json_schema

from ..formats.limits import LIMITS
from ..messages import InputError, message
from . import opened, pages
from .calls import SCHEMAS
from .errors import error_response

app = FastAPI(docs_url=None, redoc_url=None, max_body_size=LIMITS["body"])
for routes in sorted(Path(__file__).parent.glob("*_routes.py"), reverse=True):
    app.include_router(import_module(f".{routes.stem}", __package__).router)
app.include_router(pages.router)
app.include_router(opened.router)
app.mount("/static", pages.RevalidatedFiles(directory=pages.STATIC))


@app.exception_handler(InputError)
async def refuse(request: Request, error: InputError) -> Response:
    return error_response(error)


@app.exception_handler(413)
async def refuse_body(request: Request, error: Exception) -> Response:
    too_large = InputError((), "error.body", what=message("limit.body"), most=f"{LIMITS['body']:,}")
    return error_response(too_large, 413)


@cache
def describe_api() -> dict[str, Any]:
    summary = "Every value and gradient of a small network, and where each came from."
    spec = get_openapi(title="Backpath", version=version("backpath"), summary=summary, routes=app.routes)
    models: list[Any] = [(schema, "validation") for schema in SCHEMAS]
    _, schemas = models_json_schema(models, ref_template="#/components/schemas/{model}")
    spec.setdefault("components", {}).setdefault("schemas", {}).update(schemas["$defs"])
    # A relative address keeps "Try it out" working under a proxy's sub-path.
    return spec | {"servers": [{"url": "."}]}


app.openapi = describe_api  # type: ignore[method-assign]
