"""The two HTML pages and the files that they load. Every address in them is relative, so a proxy may add a prefix."""

import mimetypes
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

import orjson
from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader

from .. import examples
from ..messages import LANGUAGES, strings
from .catalog import catalog

STATIC = Path(str(files("backpath.static")))
templates = Environment(loader=FileSystemLoader(str(files("backpath.templates"))), autoescape=True)
templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
router = APIRouter(include_in_schema=False)

# Windows takes these from its registry, where ".js" is often "text/plain", and a browser then refuses the module.
for suffix, kind in {".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css"}.items():
    mimetypes.add_type(kind, suffix)

MODULES = {
    "@preact/signals": "signals.mjs",
    "@preact/signals-core": "signals-core.mjs",
    "d3": "d3.min.mjs",
    "htm": "htm.mjs",
    "katex": "katex/katex.mjs",
    "preact": "preact.mjs",
    "preact/hooks": "hooks.mjs",
}
IMPORT_MAP = orjson.dumps({"imports": {name: f"./static/vendor/{file}" for name, file in MODULES.items()}}).decode()

# KaTeX lays formulas out with style attributes. Any site may frame the page, which is what an embed link is for.
HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self' 'sha256-{b64encode(sha256(IMPORT_MAP.encode()).digest()).decode()}'; "
        "style-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


class RevalidatedFiles(StaticFiles):
    """Without this a browser keeps the scripts of an earlier version, and runs them against the new server."""

    def file_response(self, *args: Any, **options: Any) -> Response:
        response = super().file_response(*args, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


@cache
def render_page() -> str:
    boot = {
        "catalog": catalog(),
        "strings": {language: strings(language) for language in LANGUAGES},
        "network": examples.example("lecture"),
    }
    styles = sorted(path.name for path in (STATIC / "css").glob("*.css"))
    return templates.get_template("index.html").render(boot=boot, import_map=IMPORT_MAP, styles=styles)


@router.get("/")
def page() -> Response:
    return HTMLResponse(render_page(), headers=HEADERS)


@router.get("/docs")
def api_docs() -> Response:
    return HTMLResponse(templates.get_template("docs.html").render(), headers=HEADERS)


@router.get("/health")
async def health() -> Response:
    return Response("ok", media_type="text/plain")
