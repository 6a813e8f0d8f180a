"""The two HTML pages."""

from functools import lru_cache

from fastapi import APIRouter, Request, Response

from ..page import Page, boot_data, policy_for, render_page, templates
from ..shipped import STATIC, files_in
from .assets import send_text

router = APIRouter(include_in_schema=False)


def send_page(page: Page, request: Request) -> Response:
    headers = {
        "Content-Security-Policy": page.policy,
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-cache",
    }
    return send_text(page.html.encode(), "text/html", request.headers, headers)


@lru_cache(maxsize=1)
def current_page(last_change: int) -> Page:
    """`last_change` makes a reload show a script or style that was edited while the server runs."""
    return render_page(boot_data() | {"http": True})


@router.get("/")
def page(request: Request) -> Response:
    sources = (path for folder in ("js", "css", "vendor") for path in files_in(STATIC / folder, ".js", ".mjs", ".css"))
    return send_page(current_page(max(path.stat().st_mtime_ns for path in sources)), request)


@router.get("/docs")
def api_docs(request: Request) -> Response:
    return send_page(Page(templates.get_template("docs.html").render(), policy_for()), request)


@router.get("/health")
async def health() -> Response:
    return Response("ok", media_type="text/plain")
