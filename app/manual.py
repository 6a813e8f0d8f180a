"""The pages of docs/ as HTML that needs no other file, for the page's Help."""

import re
from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any

from .shipped import STATIC, files_in

DOCS = STATIC.parent / "docs"
FOR_READERS = ("tour", "guide", "check-my-work", "teaching", "homework", "conventions", "hosting", "python")
ORDER = (*FOR_READERS, "language", "document", "api", "performance")
"""Any other page comes after these."""


@cache
def sources() -> dict[str, Path]:
    """By name. A translation lies among its language's words, and is named like "tour.zh"."""
    places = {name: place for place, name in enumerate(ORDER)}
    pages = sorted(files_in(DOCS, ".md"), key=lambda path: places.get(path.stem, len(ORDER)))
    translated = {f"{path.stem}.{path.parent.name}": path for path in files_in(STATIC / "locales", ".md")}
    return {path.stem: path for path in pages} | translated


def anchor_of(heading: str) -> str:
    """As GitHub makes it, so that a link to a section works in both places."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def as_html(path: Path) -> str:
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark").enable("table")
    tokens = markdown.parse(path.read_text("utf-8"))
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            token.attrs["data-anchor"] = anchor_of(tokens[at + 1].content)
        for picture in (child for child in token.children or [] if child.type == "image"):
            file = path.parent / str(picture.attrs["src"])
            picture.attrs["src"] = f"data:image/{file.suffix[1:]};base64,{b64encode(file.read_bytes()).decode()}"
    return str(markdown.renderer.render(tokens, markdown.options, {}))


@cache
def page(name: str) -> dict[str, Any]:
    titles = {other: path.read_text("utf-8").partition("\n")[0].lstrip("# ") for other, path in sources().items()}
    return {"html": as_html(sources()[name]), "titles": titles}
