"""Cuts a text into numbers, names and signs, however people write them."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from .mistakes import Mistake, Span, enforce

SAME = str.maketrans("−–—∗⋅∙÷（）［］，；：＝＋－＊／＾＃’‘“”", "---*··/()[],;:=+-*/^#''\"\"")
SAME |= str.maketrans("０１２３４５６７８９．＠＜＞", "0123456789.@<>")
"""Each stands for one character, so that positions stay those of the text as it was typed."""
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
NO_LETTER = rf"(?![{RAISED}ᵀ¼-¾])"
NAME = rf"{NO_LETTER}[^\W\d](?:{NO_LETTER}[\w\u0300-\u036f])*"
TOKEN = re.compile(
    rf"""(?P<space>[^\S\r\n]+|[\u200b\ufeff]|\#[^\r\n]*|\\\r?\n)
    |(?P<end>[\r\n;])
    |(?P<number>(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[¼-¾∞])
    |(?P<name>{NAME})
    |(?P<raised>⁻?[{RAISED}]+)
    |(?P<text>'\w*'|"\w*")
    |(?P<sign>\.\.\.|\*\*|[-+*/@<>=!]=|[-+*/@^()\[\],:.=<>⊙×·ᵀ≤≥≠])
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)

INSTEAD = {"√": "sqrt(x)", "|": "abs(x)", "‖": "norm(x)", "∑": "sum(x)", "⊗": "outer(a, b)", "{": "h[t-1], W_1, e^(-x)"}
INSTEAD |= dict.fromkeys("'′", "W.T, h_new") | dict.fromkeys("∘○", "a * b")
"""What to write for a sign from the blackboard."""


class Token(NamedTuple):
    kind: str
    """A group of `TOKEN`, or the sign itself."""
    text: str
    span: Span


def is_name(text: str) -> bool:
    return re.fullmatch(NAME, text) is not None


def number_of(token: Token) -> float:
    if token.kind == "raised":
        value = float(unicodedata.normalize("NFKC", token.text).replace("−", "-"))
    elif not token.text.isascii():
        return unicodedata.numeric(token.text, float("inf"))
    else:
        value = float(token.text)
    if abs(value) == float("inf"):
        raise Mistake("huge_number", token.span)
    return value


def tokens_of(text: str) -> Iterator[Token]:
    """Within brackets a line goes on. The last token is always an "end"."""
    enforce("characters", len(text), (0, 0))
    opened: list[Token] = []
    for found in TOKEN.finditer(text.translate(SAME)):
        kind, written, span = found.lastgroup or "", found[0], found.span()
        if kind == "space" or (kind == "end" and opened and written != ";"):
            continue
        if kind == "other" and written in INSTEAD:
            raise Mistake("character_like", span, found=written, spelling=INSTEAD[written])
        if kind == "other":
            raise Mistake("character", span, found=written if written.isprintable() else f"U+{ord(written):04X}")
        if kind == "name":
            enforce("name", len(written), span)
        token = Token(written if kind == "sign" else kind, written, span)
        if written in ("(", "["):
            opened.append(token)
        elif written in (")", "]") and (not opened or opened.pop().text + written not in ("()", "[]")):
            raise Mistake("unopened", span, found=written)
        yield token
    if opened:
        raise Mistake("unclosed", opened[0].span, found=opened[0].text)
    yield Token("end", "", (len(text), len(text)))
