"""The page's HTML, for any transport. Every address in it is relative, so it may be served under any path."""

from base64 import b64encode
from collections.abc import Callable
from hashlib import sha256
from importlib.resources import files
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader

from .. import examples
from ..calls.catalog import catalog
from ..document.encoding import encode
from ..messages import LANGUAGES, strings
from .files import ICON, ON_DEMAND, PACKAGES, SCRIPT, START, STYLES

templates = Environment(loader=FileSystemLoader(str(files("backpath.templates"))), autoescape=True)
templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


def boot_data(own_words: str = "") -> dict[str, Any]:
    """What `static/js/boot.js` reads, so that the page opens without a call.

    Where it is no server that answers, a sentence under `own_words` + KEY takes the place of KEY.
    """

    def reworded(words: dict[str, str]) -> dict[str, str]:
        return words | {key.removeprefix(own_words): words[key] for key in words if key.startswith(own_words)}

    return {
        "catalog": catalog(),
        "strings": {language: reworded(strings(language)) for language in LANGUAGES},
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


def render_page(boot: dict[str, Any], locate: Callable[[str], str], headerless: bool = False) -> Page:
    """`locate` gives the address of one of `page_files`. A `headerless` page, for any host, states its own policy."""
    import_map = encode({"imports": {name: locate(file) for name, file in PACKAGES.items()}}).decode()
    html = templates.get_template("index.html").render(
        boot=boot,
        import_map=import_map,
        policy=headerless and policy_for(import_map),
        icon=locate(ICON),
        styles=locate(STYLES),
        modules=[locate(file) for file in (SCRIPT, *PACKAGES.values()) if file not in ON_DEMAND],
        start=locate(START),
        main=locate(SCRIPT),
    )
    return Page(html, policy_for(import_map))
