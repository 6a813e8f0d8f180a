"""The page and the files under /static: compressed once, and kept by browsers for as long as they do not change."""

import gzip
import os
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from anyio import to_thread
from fastapi import Response
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers
from starlette.types import Scope

from ..page.files import SCRIPT, STYLES, page_files
from ..page.render import Page, boot_data, render_page
from ..shipped import STATIC, files_in

# Left to guess, Python on Windows asks the registry, where ".js" is often "text/plain", which browsers refuse to run.
TEXT_TYPES = {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
    ".map": "application/json",
    ".svg": "image/svg+xml",
}
SOURCE_MAP = f"{SCRIPT}.map"


class Text:
    """A whole class asks for the same files at once, so each is compressed only the first time."""

    def __init__(self, content: bytes, kind: str, headers: dict[str, str] | None = None):
        self.content, self.kind, self.version = content, kind, "v=" + sha256(content).hexdigest()[:12]
        self.headers = (headers or {}) | {"ETag": f'W/"{self.version}"', "Vary": "Accept-Encoding"}

    @cached_property
    def compressed(self) -> bytes:
        return gzip.compress(self.content, 6)

    def is_named_in(self, scope: Scope) -> bool:
        return bool(scope.get("query_string") == self.version.encode())

    def send(self, scope: Scope) -> Response:
        asked = Headers(scope=scope)
        # Without "no-cache" a browser keeps the scripts of an earlier version, and runs them against the new server.
        keeping = "max-age=31536000, immutable" if self.is_named_in(scope) else "no-cache"
        headers = self.headers | {"Cache-Control": keeping}
        if asked.get("if-none-match") == headers["ETag"]:
            return Response(None, 304, headers)
        if "gzip" in asked.get("accept-encoding", ""):
            return Response(self.compressed, 200, headers | {"Content-Encoding": "gzip"}, self.kind)
        return Response(self.content, 200, headers, self.kind)


@lru_cache(maxsize=32)
def file_text(content: bytes, kind: str) -> Text:
    return Text(content, kind)


def page_text(page: Page) -> Text:
    guards = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}
    return Text(page.html.encode(), "text/html", {"Content-Security-Policy": page.policy, **guards})


class Served(NamedTuple):
    page: Text
    files: dict[str, Text]


@lru_cache(maxsize=1)
def served_as_of(changes: tuple[int, ...]) -> Served:
    contents, source_map = page_files("http")
    contents[SCRIPT] += f"//# sourceMappingURL={SOURCE_MAP}\n".encode()
    contents[SOURCE_MAP] = source_map
    kinds = {name: TEXT_TYPES.get(Path(name).suffix) for name in contents}
    files = {name: Text(contents[name], kind) for name, kind in kinds.items() if kind}
    page = render_page(boot_data() | {"http": True}, lambda name: f"./static/{name}?{files[name].version}")
    return Served(page_text(page), files)


def served() -> Served:
    """A reload shows a script or style that was edited while the server runs."""
    sources = (path for folder in ("js", "css", "vendor") for path in files_in(STATIC / folder, ".js", ".mjs", ".css"))
    return served_as_of(tuple(path.stat().st_mtime_ns for path in sources))


class Assets(StaticFiles):
    joined: Served | None = None

    async def get_response(self, path: str, scope: Scope) -> Response:
        if path not in (SCRIPT, STYLES, SOURCE_MAP) or scope["method"] not in ("GET", "HEAD"):
            return await super().get_response(path, scope)
        if self.joined is None or not self.joined.files[path].is_named_in(scope):
            self.joined = await to_thread.run_sync(served)
        return self.joined.files[path].send(scope)

    def file_response(
        self, full_path: str | os.PathLike[str], stat_result: os.stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        if kind := TEXT_TYPES.get(Path(full_path).suffix):
            return file_text(Path(full_path).read_bytes(), kind).send(scope)
        response = super().file_response(full_path, stat_result, scope, status_code)
        response.headers["Cache-Control"] = "no-cache"
        return response
