"""The files that the page fetches. Its scripts and styles are joined as it is served, so none can be out of date."""

import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from ..shipped import STATIC, files_in
from .scripts import join_scripts

CODEMIRROR = [f"@codemirror/{part}" for part in ("autocomplete", "commands", "state", "view")]
PACKAGES = {
    **dict.fromkeys(CODEMIRROR, "vendor/codemirror.mjs"),
    "@dagrejs/dagre": "vendor/dagre.mjs",
    "@preact/signals": "vendor/signals.mjs",
    "@preact/signals-core": "vendor/signals-core.mjs",
    "d3": "vendor/d3.min.mjs",
    "htm": "vendor/htm.mjs",
    "idb": "vendor/idb.mjs",
    "katex": "vendor/katex/katex.mjs",
    "preact": "vendor/preact.mjs",
    "preact/hooks": "vendor/hooks.mjs",
}
"""What scripts import by name."""
ON_DEMAND = {PACKAGES["@dagrejs/dagre"], PACKAGES["@codemirror/view"]}
"""The page starts without these."""

SCRIPT, STYLES, START, ICON = "page.js", "page.css", "js/start.js", "icon.svg"
STYLE_FILE = re.compile(r"""url\(["']?(?!data:|#)([^"')]+)["']?\)""")


class PageFiles(NamedTuple):
    contents: dict[str, bytes]
    """By their paths from `static/`."""
    source_map: bytes


def name_of(path: Path) -> str:
    return path.relative_to(STATIC).as_posix()


def script_sources() -> dict[str, str]:
    paths = files_in(STATIC / "js", ".js")
    return {name_of(path).removeprefix("js/").removesuffix(".js"): path.read_text("utf-8") for path in paths}


def moved_styles(path: Path) -> str:
    """A stylesheet as it must read from `static/`."""

    def move(url: re.Match[str]) -> str:
        return f'url("{posixpath.normpath(name_of(path.parent / url[1]))}")'

    return STYLE_FILE.sub(move, path.read_text("utf-8"))


def page_files(transport: str, entry: str = "main") -> PageFiles:
    """`transport` is the module of `static/js/transports` whose `send` carries the calls."""
    script = join_scripts(script_sources(), PACKAGES, entry, {"transport": f"transports/{transport}"})
    sheets = [STATIC / "vendor" / "katex" / "katex.min.css", *files_in(STATIC / "css", ".css")]
    styles = "\n".join(map(moved_styles, sheets))
    others = sorted({START, ICON, *PACKAGES.values(), *STYLE_FILE.findall(styles)})
    contents = {SCRIPT: script.code.encode(), STYLES: styles.encode()}
    return PageFiles(contents | {name: (STATIC / name).read_bytes() for name in others}, script.source_map.encode())
