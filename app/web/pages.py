"""The two HTML pages. Every address in them is relative, so a proxy may add a prefix."""

from base64 import b64encode
from functools import lru_cache
from hashlib import sha256
from importlib.resources import files

from fastapi import APIRouter, Request, Response
from jinja2 import Environment, FileSystemLoader

from .. import examples
from ..calls.catalog import catalog
from ..document.encoding import dumps
from ..messages import LANGUAGES, strings
from ..shipped import STATIC, files_in
from .assets import MODULES, address_of, imported_by, send_text, version_of, with_version

templates = Environment(loader=FileSystemLoader(str(files("backpath.templates"))), autoescape=True)
templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
router = APIRouter(include_in_schema=False)


def page_headers(*inline_scripts: str) -> dict[str, str]:
    hashes = "".join(f" 'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'" for script in inline_scripts)
    # KaTeX lays formulas out with style attributes. Any site may frame the page, which is what an embed link is for.
    return {
        "Content-Security-Policy": (
            f"default-src 'none'; script-src 'self'{hashes}; style-src 'self'; style-src-attr 'unsafe-inline'; "
            "img-src 'self' data: blob:; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'"
        ),
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-cache",
    }


@lru_cache(maxsize=1)
def render_page(last_change: int) -> tuple[bytes, dict[str, str]]:
    """`last_change` makes a reload show a script or style that was edited while the server runs."""
    boot = {
        "catalog": catalog(),
        "strings": {language: strings(language) for language in LANGUAGES},
        "network": examples.example("lecture"),
    }
    styles = [f"{path.name}?{version_of(path.read_bytes())}" for path in files_in(STATIC / "css", ".css")]
    # Scripts import each other by their plain addresses, and the import map adds the versions.
    modules = {address_of(path): with_version(path) for path in imported_by(STATIC / "js" / "main.js")}
    modules |= {name: with_version(STATIC / "vendor" / file) for name, file in MODULES.items()}
    import_map = dumps({"imports": modules}).decode()
    template = templates.get_template("index.html")
    html = template.render(boot=boot, import_map=import_map, styles=styles, modules=modules.values())
    return html.encode(), page_headers(import_map)


@router.get("/")
def page(request: Request) -> Response:
    sources = (path for folder in ("js", "css", "vendor") for path in files_in(STATIC / folder, ".js", ".mjs", ".css"))
    content, headers = render_page(max(path.stat().st_mtime_ns for path in sources))
    return send_text(content, "text/html", request.headers, headers)


@router.get("/docs")
def api_docs(request: Request) -> Response:
    content = templates.get_template("docs.html").render().encode()
    return send_text(content, "text/html", request.headers, page_headers())


@router.get("/health")
async def health() -> Response:
    return Response("ok", media_type="text/plain")
