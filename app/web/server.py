"""The FastAPI application. It keeps no state, so any number of workers can serve it."""

from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.openapi.utils import get_openapi
from pydantic.json_schema import models_json_schema

from ..messages import InputError
from . import opened, pages
from .assets import STATIC, Assets
from .calls import SCHEMAS
from .errors import error_response
from .lanes import Shortcut

app = FastAPI(
    docs_url=None,
    redoc_url=None,
    # A redirect would lose a proxy's sub-path.
    redirect_slashes=False,
    telemetry={"tracing": False, "metrics": False, "logs": False},
)
for routes in sorted(Path(__file__).parent.glob("*_routes.py"), key=lambda path: (path.stem != "trace_routes", path)):
    app.include_router(import_module(f".{routes.stem}", __package__).router)
app.include_router(pages.router)
app.include_router(opened.router)
app.mount("/static", Assets(directory=STATIC))
app.add_middleware(Shortcut)


@app.exception_handler(InputError)
async def refuse(request: Request, error: InputError) -> Response:
    return error_response(error)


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
