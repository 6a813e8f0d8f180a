"""The files under /static: compressed once, and kept by browsers for as long as they do not change."""

import gzip
from functools import lru_cache
from os import PathLike, stat_result
from pathlib import Path

from fastapi import Response
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers
from starlette.types import Scope

from ..page import version_of

# Left to guess, Python on Windows asks the registry, where ".js" is often "text/plain", which browsers refuse to run.
TEXT_TYPES = {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}


@lru_cache(maxsize=512)
def compressed(content: bytes) -> bytes:
    return gzip.compress(content, 6)


def send_text(content: bytes, kind: str, asked: Headers, headers: dict[str, str]) -> Response:
    """A whole class asks for the same files at once, so each is compressed only the first time."""
    if "gzip" in asked.get("accept-encoding", ""):
        content, headers = compressed(content), headers | {"Content-Encoding": "gzip"}
    return Response(content, headers=headers | {"Vary": "Accept-Encoding"}, media_type=kind)


class Assets(StaticFiles):
    def file_response(
        self, full_path: str | PathLike[str], stat_result: stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        response, lasting = super().file_response(full_path, stat_result, scope, status_code), False
        if response.status_code == 200 and (kind := TEXT_TYPES.get(Path(full_path).suffix)):
            content = Path(full_path).read_bytes()
            response = send_text(content, kind, Headers(scope=scope), {"ETag": "W/" + response.headers["etag"]})
            lasting = scope["query_string"] == version_of(content).encode()
        # Without "no-cache" a browser keeps the scripts of an earlier version, and runs them against the new server.
        response.headers["Cache-Control"] = "max-age=31536000, immutable" if lasting else "no-cache"
        return response
