"""The FastAPI application. It keeps no state, so any number of workers can serve it."""

from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi.openapi.utils import get_openapi

from ..shipped import STATIC
from . import opened, pages, routes
from .answering import Application
from .assets import Assets

app = Application(
    docs_url=None,
    redoc_url=None,
    # A redirect would lose a proxy's sub-path.
    redirect_slashes=False,
    telemetry={"tracing": False, "metrics": False, "logs": False},
)
app.include_router(routes.router)
app.include_router(pages.router)
app.include_router(opened.router)
app.mount("/static", Assets(directory=STATIC))


@cache
def describe_api() -> dict[str, Any]:
    summary = "Every value and gradient of a small network, and where each came from."
    spec = get_openapi(title="Backpath", version=version("backpath"), summary=summary, routes=app.routes)
    spec["components"] = {"schemas": routes.schemas()}
    # A relative address keeps "Try it out" working under a proxy's sub-path.
    return spec | {"servers": [{"url": "."}]}


app.openapi = describe_api  # type: ignore[method-assign]
