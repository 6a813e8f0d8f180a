"""A result laid out as sentences, formulas and tables, and that as plain text, HTML or Markdown."""

import re
import unicodedata
from dataclasses import dataclass
from html import escape
from itertools import zip_longest

from .symbols import ACCENTS, GREEK

SIGNS = {name: letter for letter, name in GREEK.items()} | {"partial": "∂", "sum": "Σ", "prod": "Π", "infty": "∞"}
SIGNS |= {"cdot": "·", "times": "×", "sqrt": "√", "top": "T", "odot": "⊙", ",": " ", ";": " ", " ": " ", "!": ""}
ONLY_STYLE = re.compile(r"math\w+|text\w*|operatorname|left|right|[bB]igg?[lr]?|underbrace")
TOKEN = re.compile(r"\\[a-zA-Z]+ ?|\\.|.", re.DOTALL)


@dataclass
class Formula:
    """Sides that are equal, as TeX."""

    sides: list[str]


class Symbol(str):
    """A symbol as plain text, which in HTML has its marks raised and lowered."""

    markup: str

    def __new__(cls, tex: str) -> "Symbol":
        made = super().__new__(cls, plain(tex))
        made.markup = plain(tex, markup=True)
        return made


@dataclass
class Table:
    """A cell may have several lines."""

    heads: list[str]
    rows: list[list[str]]


@dataclass
class Sheet:
    title: str
    parts: list[str | Formula | Table]

    def text(self) -> str:
        return "\n".join(map(as_text, [self.title, *self.parts]))

    def rich(self) -> dict[str, str]:
        """Only in Markdown does every kind of notebook typeset a formula."""
        title = f"<p><strong>{inert(self.title)}</strong></p>"
        kind = "text/markdown" if any(isinstance(part, Formula) for part in self.parts) else "text/html"
        return {kind: "\n\n".join([without_maths(title), *map(as_markup, self.parts)])}


def as_text(part: str | Formula | Table) -> str:
    if isinstance(part, str):
        return printable(part)
    if isinstance(part, Formula):
        first, *rest = map(plain, part.sides)
        return f"{first} = " + f"\n{' ' * len(first)} = ".join(rest)
    rows = [[printable(cell).split("\n") for cell in row] for row in [part.heads, *part.rows]]
    widths = [max(len(line) for cell in column for line in cell) for column in zip(*rows, strict=True)]
    lines = (line for row in rows for line in zip_longest(*row, fillvalue=""))
    return "\n".join(("  " + "  ".join(map(str.ljust, line, widths))).rstrip() for line in lines)


def as_markup(part: str | Formula | Table) -> str:
    if isinstance(part, str):
        return without_maths(f"<p>{inert(part)}</p>")
    if isinstance(part, Formula):
        first, *rest = part.sides
        return rf"$\displaystyle\begin{{aligned}}{first} &= " + r" \\ &= ".join(rest) + r"\end{aligned}$"

    def row(tag: str, cells: list[str]) -> str:
        def marked(cell: str) -> str:
            is_sentence = any(len(line) > 60 for line in cell.split("\n"))
            style = f"text-align: left; vertical-align: top; white-space: {'pre-wrap' if is_sentence else 'pre'}"
            return f'<{tag} style="{style}{"; font-family: monospace" * (tag == "td")}">{inert(cell)}</{tag}>'

        return f"<tr>{''.join(map(marked, cells))}</tr>"

    body = "".join(row("td", cells) for cells in part.rows)
    head = row("th", part.heads)
    return without_maths(f'<table style="margin-left: 0"><thead>{head}</thead><tbody>{body}</tbody></table>')


def without_maths(markup: str) -> str:
    """MathJax would otherwise typeset whatever a user wrote between dollar signs."""
    return f'<div class="mathjax_ignore tex2jax_ignore">{markup}</div>'


def printable(text: str) -> str:
    """A notebook and a terminal both obey escape codes in plain text."""
    return "".join("\ufffd" if c != "\n" and unicodedata.category(c) in ("Cc", "Cs") else c for c in text)


def inert(text: str) -> str:
    """Text that means nothing to HTML or to Markdown, in which a blank line would end the HTML around it."""
    if isinstance(text, Symbol):
        return text.markup
    return re.sub(r"[$\\`\n]", lambda found: f"&#{ord(found[0])};", escape(printable(text)))


def plain(tex: str, markup: bool = False) -> str:
    r"""TeX as it would be typed in a message: `\frac{\partial C}{\partial w^{[2]}_{11}}` is ∂C/∂w^[2]_11."""
    tokens = TOKEN.findall(tex)[::-1]

    def group() -> str:
        text = ""
        while tokens and tokens[-1] != "}":
            text += atom()
        del tokens[-1:]
        return text

    def operand() -> str:
        text = atom()
        return f"({text})" if re.search(r"[-+/ ·]", re.sub(r"<(su[bp])>.*?</\1>", "", text)[1:]) else text

    def atom() -> str:
        token = tokens.pop() if tokens else ""
        if token == "{":
            return group()
        if token in ("^", "_"):
            tag = "sup" if token == "^" else "sub"
            return f"<{tag}>{atom()}</{tag}>" if markup else token + operand()
        if not token.startswith("\\"):
            return inert(token) if markup else token
        name = token[1:].rstrip() or " "
        if name.endswith("frac"):
            fraction = f"{operand()}/{operand()}"
            # 1/2x would be read as 1/(2x).
            return f"({fraction})" if fraction[0].isdigit() and tokens else fraction
        if name == "sqrt":
            return f"√({atom()})"
        if name in ACCENTS.values():
            return atom() + next(mark for mark, called in ACCENTS.items() if called == name)
        if name in ("left", "right") and tokens[-1:] == ["."]:
            tokens.pop()
        sign = SIGNS.get(name, inert(name) if markup else name)
        return "" if ONLY_STYLE.fullmatch(name) else sign + " " * (token == r"\cdot ")

    return group()
