"""The two HTML pages."""

from fastapi import APIRouter, Request, Response

from ..page.render import Page, policy_for, templates
from .assets import page_text, served

router = APIRouter(include_in_schema=False)


@router.get("/")
def page(request: Request) -> Response:
    return served().page.send(request.scope)


@router.get("/docs")
def api_docs(request: Request) -> Response:
    return page_text(Page(templates.get_template("docs.html").render(), policy_for())).send(request.scope)


@router.get("/health")
async def health() -> Response:
    return Response("ok", media_type="text/plain")
