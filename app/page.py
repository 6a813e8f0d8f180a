"""The page's HTML, for any transport. Every address in it is relative, so it may be served under any path."""

import re
from base64 import b64encode
from collections.abc import Callable
from hashlib import sha256
from importlib.resources import files
from os.path import normpath
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader

from . import examples
from .calls.catalog import catalog
from .document.encoding import encode
from .messages import LANGUAGES, strings
from .shipped import STATIC, files_in

CODEMIRROR = [f"@codemirror/{part}" for part in ("autocomplete", "commands", "state", "view")]
MODULES = {
    **dict.fromkeys(CODEMIRROR, "codemirror.mjs"),
    "@dagrejs/dagre": "dagre.mjs",
    "@preact/signals": "signals.mjs",
    "@preact/signals-core": "signals-core.mjs",
    "d3": "d3.min.mjs",
    "htm": "htm.mjs",
    "idb": "idb.mjs",
    "katex": "katex/katex.mjs",
    "preact": "preact.mjs",
    "preact/hooks": "hooks.mjs",
}
"""The packages that scripts import by name, and their files in static/vendor."""
ON_DEMAND = {"@dagrejs/dagre", *CODEMIRROR}
"""Those that are fetched only when a script asks for them."""

MAIN = STATIC / "js" / "main.js"
EDITOR = STATIC / "js" / "editor" / "code.js"
"""Fetched only when the editor first opens."""
HTTP = STATIC / "js" / "transports" / "http.js"

IMPORT = re.compile(r'^(?:import|export)\s(?:[^;"]*?\sfrom\s)?"(\.[^"]+)"', re.MULTILINE)

templates = Environment(loader=FileSystemLoader(str(files("backpath.templates"))), autoescape=True)
templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


def version_of(content: bytes) -> str:
    return "v=" + sha256(content).hexdigest()[:12]


def address_of(path: Path) -> str:
    return "./static/" + path.relative_to(STATIC).as_posix()


def with_version(path: Path) -> str:
    """An address that names the file's content, so that a browser need never ask for it again."""
    return f"{address_of(path)}?{version_of(path.read_bytes())}"


def imported_by(*entries: Path) -> list[Path]:
    """These modules and those that they import. Told of them at once, a browser need not find them level by level."""
    found = list(entries)
    for module in found:
        for name in IMPORT.findall(module.read_text("utf-8")):
            path = Path(normpath(module.parent / name))
            if path not in found and path.is_file():
                found.append(path)
    return found


def named_modules(transport: Path) -> dict[str, Path]:
    """The files that scripts import by a name and not by a path."""
    return {name: STATIC / "vendor" / file for name, file in MODULES.items()} | {"transport": transport}


def stylesheets() -> list[Path]:
    return [STATIC / "vendor" / "katex" / "katex.min.css", *files_in(STATIC / "css", ".css")]


def boot_data() -> dict[str, Any]:
    """What `static/js/boot.js` reads, so that the page opens without a call."""
    return {
        "catalog": catalog(),
        "strings": {language: strings(language) for language in LANGUAGES},
        "network": examples.example("lecture"),
    }


def policy_for(*inline_scripts: str) -> str:
    """A Content-Security-Policy that lets a page load and call nothing but its own origin."""
    hashes = "".join(f" 'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'" for script in inline_scripts)
    # KaTeX lays formulas out with style attributes. Any site may frame the page, which is what an embed link is for.
    return (
        f"default-src 'none'; script-src 'self'{hashes}; style-src 'self'; style-src-attr 'unsafe-inline'; "
        "img-src 'self' data: blob:; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'"
    )


class Page(NamedTuple):
    html: str
    policy: str


def render_page(
    boot: dict[str, Any], transport: Path = HTTP, locate: Callable[[Path], str] = with_version, headerless: bool = False
) -> Page:
    """`transport` is the module whose `send` carries the calls. `locate` gives the address of a file of `static/`.

    A `headerless` page, which is for any host, states its policy itself.
    """
    named = {name: locate(path) for name, path in named_modules(transport).items()}
    own = {path: locate(path) for path in imported_by(MAIN, transport, EDITOR)}
    # Scripts import each other by their plain addresses, and the import map adds the versions.
    import_map = encode({"imports": {address_of(path): address for path, address in own.items()} | named}).decode()
    html = templates.get_template("index.html").render(
        boot=boot,
        import_map=import_map,
        policy=headerless and policy_for(import_map),
        icon=locate(STATIC / "icon.svg"),
        styles=map(locate, stylesheets()),
        modules=dict.fromkeys(
            [
                *(address for path, address in own.items() if path != EDITOR),
                *(address for name, address in named.items() if name not in ON_DEMAND),
            ]
        ),
        start=locate(STATIC / "js" / "start.js"),
        main=own[MAIN],
    )
    return Page(html, policy_for(import_map))
