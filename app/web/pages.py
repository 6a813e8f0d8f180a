"""The two HTML pages and the files that they load. Every address in them is relative, so a proxy may add a prefix."""

import gzip
import re
from base64 import b64encode
from functools import cache, lru_cache
from hashlib import sha256
from importlib.resources import files
from os import PathLike, stat_result
from os.path import normpath
from pathlib import Path

import orjson
from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader
from starlette.datastructures import Headers
from starlette.types import Scope

from .. import examples
from ..messages import LANGUAGES, strings
from .catalog import catalog

STATIC = Path(str(files("backpath.static")))
templates = Environment(loader=FileSystemLoader(str(files("backpath.templates"))), autoescape=True)
templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
router = APIRouter(include_in_schema=False)

# Left to guess, Python on Windows asks the registry, where ".js" is often "text/plain", which browsers refuse to run.
TEXT_TYPES = {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}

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

IMPORT = re.compile(r'^(?:import|export)\s(?:[^;"]*?\sfrom\s)?"([^"]+)"', re.MULTILINE)


@lru_cache(maxsize=512)
def compressed(content: bytes) -> bytes:
    return gzip.compress(content, 6)


def send_text(content: bytes, kind: str, asked: Headers, headers: dict[str, str]) -> Response:
    """A whole class asks for the same files at once, so each is compressed only the first time."""
    if "gzip" in asked.get("accept-encoding", ""):
        content, headers = compressed(content), headers | {"Content-Encoding": "gzip"}
    return Response(content, headers=headers | {"Vary": "Accept-Encoding"}, media_type=kind)


class RevalidatedFiles(StaticFiles):
    """Without "no-cache" a browser keeps the scripts of an earlier version, and runs them against the new server."""

    def file_response(
        self, full_path: str | PathLike[str], stat_result: stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        response = super().file_response(full_path, stat_result, scope, status_code)
        if response.status_code == 200 and (kind := TEXT_TYPES.get(Path(full_path).suffix)):
            tag = {"ETag": "W/" + response.headers["etag"]}
            response = send_text(Path(full_path).read_bytes(), kind, Headers(scope=scope), tag)
        response.headers["Cache-Control"] = "no-cache"
        return response


def imported_by(entry: Path) -> list[Path]:
    """A module and all that it imports. Told of them at once, a browser need not find them level by level."""
    found = [entry]
    for module in found:
        for name in IMPORT.findall(module.read_text("utf-8")):
            path = STATIC / "vendor" / MODULES[name] if name in MODULES else Path(normpath(module.parent / name))
            if path not in found and path.is_file():
                found.append(path)
    return found


@cache
def render_page() -> bytes:
    boot = {
        "catalog": catalog(),
        "strings": {language: strings(language) for language in LANGUAGES},
        "network": examples.example("lecture"),
    }
    styles = sorted(path.name for path in (STATIC / "css").glob("*.css"))
    modules = ["static/" + path.relative_to(STATIC).as_posix() for path in imported_by(STATIC / "js" / "main.js")]
    template = templates.get_template("index.html")
    return template.render(boot=boot, import_map=IMPORT_MAP, styles=styles, modules=modules).encode()


@router.get("/")
def page(request: Request) -> Response:
    return send_text(render_page(), "text/html", request.headers, HEADERS)


@router.get("/docs")
def api_docs(request: Request) -> Response:
    return send_text(templates.get_template("docs.html").render().encode(), "text/html", request.headers, HEADERS)


@router.get("/health")
async def health() -> Response:
    return Response("ok", media_type="text/plain")
