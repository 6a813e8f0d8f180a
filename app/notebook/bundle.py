"""The page and all of its files as one message, for a browser that has no address to fetch them from."""

import gzip
from base64 import b64encode
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from ..document.encoding import encode
from ..page.files import page_files
from ..page.render import boot_data, render_page
from ..shipped import STATIC


class Bundle(NamedTuple):
    version: str
    content: bytes
    """Gzipped JSON. Its "frame" is the script that makes a page of the rest."""


@cache
def bundle() -> Bundle:
    files = page_files("notebook", entry="notebook/start").contents
    fonts = {name: b64encode(content).decode() for name, content in files.items() if name.endswith(".woff2")}
    content = encode(
        {
            "frame": (STATIC / "js" / "notebook" / "frame.js").read_text("utf-8"),
            "html": render_page(boot_data("notebook."), lambda name: f"static/{name}").html,
            "texts": {name: content.decode() for name, content in files.items() if name not in fonts},
            "fonts": fonts,
        }
    )
    return Bundle(sha256(content).hexdigest()[:12], gzip.compress(content, 4))
