"""The page and all of its files as one message, for a browser that has no address to fetch them from."""

import gzip
import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from os.path import normpath
from pathlib import Path
from typing import NamedTuple

from ..document.encoding import encode
from ..page import boot_data, named_modules, render_page, stylesheets
from ..shipped import STATIC, files_in

TRANSPORT = STATIC / "js" / "transports" / "notebook.js"

RELATIVE_IMPORT = re.compile(r"""(\b(?:from|import)\s*\(?\s*["'`])((?:\.\.?/)+)""")
"""Up to the last "./" or "../", so that what follows may be computed."""
STYLE_FILE = re.compile(r"""url\(["']?(?!data:|#)([^"')]+)["']?\)""")


class Bundle(NamedTuple):
    version: str
    content: bytes
    """Gzipped JSON, which `static/js/notebook/frame.js` reads."""


def name_of(path: Path) -> str:
    return Path(normpath(path)).relative_to(STATIC.parent).as_posix()


def script(path: Path) -> str:
    """A module at a blob: address can import nothing by a relative path, so it is given names for an import map."""
    return RELATIVE_IMPORT.sub(lambda found: f"{found[1]}{name_of(path.parent / found[2])}/", path.read_text("utf-8"))


def reworded(strings: dict[str, str]) -> dict[str, str]:
    """Here it is a kernel that answers. A sentence under "notebook.server." takes the place of the server's."""
    own = {key: text for key, text in strings.items() if key.startswith("notebook.server.")}
    return strings | {key.removeprefix("notebook."): text for key, text in own.items()}


@cache
def bundle() -> Bundle:
    named, boot = named_modules(TRANSPORT), boot_data()
    boot["strings"] = {language: reworded(strings) for language, strings in boot["strings"].items()}
    assets = {STATIC / "icon.svg"}

    def style(path: Path) -> str:
        def rename(found: re.Match[str]) -> str:
            if not (path.parent / found[1]).is_file():
                return found[0]
            assets.add(Path(normpath(path.parent / found[1])))
            return f'url("{name_of(path.parent / found[1])}")'

        return STYLE_FILE.sub(rename, path.read_text("utf-8"))

    styles = {name_of(path): style(path) for path in stylesheets()}
    content = encode(
        {
            "html": render_page(boot, TRANSPORT, name_of).html,
            "named": {name: name_of(path) for name, path in named.items()},
            "scripts": {name_of(path): script(path) for path in [*files_in(STATIC / "js", ".js"), *named.values()]},
            "styles": styles,
            "assets": {name_of(path): b64encode(path.read_bytes()).decode() for path in sorted(assets)},
        }
    )
    return Bundle(sha256(content).hexdigest()[:12], gzip.compress(content, 4))
