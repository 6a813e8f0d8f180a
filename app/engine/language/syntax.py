"""Parses lines of `name = expression`. The grammar is this file's own, so nothing is ever handed to Python's."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from .functions import FUNCTIONS
from .mistakes import Mistake, Span, enforce
from .tokens import RAISED, Token, number_of, tokens_of

COMPARING, ADDING, MULTIPLYING, NEGATING, RAISING = range(1, 6)
COMPARISONS = {">": "greater", "<": "less", "==": "equal"} | dict.fromkeys(("!=", "≠"), "not_equal")
COMPARISONS |= dict.fromkeys((">=", "≥"), "greater_equal") | dict.fromkeys(("<=", "≤"), "less_equal")
BINDING = (
    dict.fromkeys(COMPARISONS, COMPARING)
    | dict.fromkeys("+-", ADDING)
    | dict.fromkeys("*/@⊙×·", MULTIPLYING)
    | dict.fromkeys(("^", "**"), RAISING)
)
WORDS = {"True": True, "False": False, "None": None}
POWER_OF_NAME = rf"(?P<name>[a-z_]+)(?P<power>(?:\^|\*\*)\d+|[{RAISED}]+)$"
"""As in tanh²(x). A −1 there would mean the inverse function."""


@dataclass(eq=False, slots=True)
class Expression:
    kind: str
    """literal, name, previous, operator, call, method, attribute, index, slice, list or tuple."""
    what: Any
    """The literal's value, the name, or the sign."""
    span: Span
    parts: "tuple[Expression, ...]" = ()
    keywords: tuple[str, ...] = ()
    """The names of the last few parts of a call."""


class Line(NamedTuple):
    name: str
    span: Span
    """Of the name."""
    steps: list[Expression]
    """Every part of the right-hand side, each after its own parts, so that no depth of it needs recursion."""


class Parser:
    """With `timed`, `q[t-1]` is the step before and `q[t]` is q."""

    def __init__(self, text: str, timed: bool) -> None:
        self.text, self.timed, self.tokens = text, timed, list(tokens_of(text))
        self.at = self.depth = self.operators = 0
        self.steps: list[Expression] = []
        self.opened: list[Token] = []

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)]

    def take(self) -> Token:
        self.at += 1
        return self.peek(-1)

    def skip(self, *texts: str) -> bool:
        """Take these tokens, if they come next."""
        found = all(self.peek(ahead).text == text for ahead, text in enumerate(texts))
        self.at += len(texts) * found
        return found

    def make(self, kind: str, what: Any, start: int, *parts: Expression, keywords: tuple[str, ...] = ()) -> Expression:
        self.steps.append(Expression(kind, what, (start, self.peek(-1).span[1]), parts, keywords))
        self.operators += kind == "operator" and len(parts) > 1
        enforce("operations", self.operators, self.steps[-1].span)
        return self.steps[-1]

    def unexpected(self) -> Mistake:
        token = self.peek()
        if token.text == ";" and self.opened:
            return Mistake("rows", token.span)
        if token.kind == "end":
            return Mistake("unfinished", self.peek(-1).span, after=self.peek(-1).text)
        if token.kind == "=" and self.opened:
            return Mistake("unclosed", self.opened[-1].span, found=self.opened[-1].text)
        if token.kind == "," and self.peek(-1).kind == self.peek(1).kind == "number":
            return Mistake("decimal_comma", token.span, spelling=f"{self.peek(-1).text}.{self.peek(1).text}")
        return Mistake("unexpected", token.span, found=token.text[:20])

    def lines(self) -> list[Line]:
        found = []
        while self.at < len(self.tokens):
            if self.peek().kind != "end":
                found.append(self.line())
                if self.peek().kind != "end":
                    raise self.unexpected()
            self.take()
        if not found:
            raise Mistake("empty", (0, 0))
        return found

    def line(self) -> Line:
        name, self.steps = self.take(), []
        if self.timed:
            self.skip("[", "t", "]")
        sign = self.take()
        if name.kind != "name" or name.text in WORDS or sign.kind not in ("=", "+=", "-=", "*=", "/=", "@="):
            raise Mistake("no_name", (name.span[0], name.span[1] if sign.kind == "end" else sign.span[1]))
        if sign.kind == "=":
            self.expression()
        else:
            self.steps.append(before := Expression("name", name.text, name.span))
            self.make("operator", sign.kind[0], name.span[0], before, self.expression())
        return Line(name.text, name.span, self.steps)

    def expression(self, least: int = COMPARING) -> Expression:
        """The longest expression whose operators bind at least this tightly."""
        self.depth += 1
        enforce("nesting", self.depth, self.peek().span)
        start = self.peek().span[0]
        left, compared = self.signed(), False
        while (binding := BINDING.get(self.peek().kind, 0)) >= least:
            if binding == COMPARING and compared:
                raise self.unexpected()
            sign, compared = self.take().kind, binding == COMPARING
            left = self.make("operator", sign, start, left, self.expression(min(binding + 1, RAISING)))
        self.depth -= 1
        return left

    def signed(self) -> Expression:
        if self.peek().kind not in ("+", "-"):
            return self.suffixed()
        sign = self.take()
        operand = self.expression(NEGATING)
        return operand if sign.kind == "+" else self.make("operator", "negative", sign.span[0], operand)

    def suffixed(self) -> Expression:
        start = self.peek().span[0]
        found = self.atom()
        while True:
            token = self.peek()
            if token.kind == "raised":
                power = self.make("literal", number_of(self.take()), token.span[0])
                found = self.make("operator", "^", start, found, power)
            elif self.skip("ᵀ"):
                found = self.make("attribute", "T", start, found)
            elif token.kind == "." and self.peek(1).kind == "name":
                self.take()
                name = self.take().text
                is_call = self.peek().kind == "("
                found = (
                    self.call("method", name, start, found) if is_call else self.make("attribute", name, start, found)
                )
            elif token.kind == "[":
                if found.kind == "list" and self.opened and token.span[0] > self.peek(-1).span[1]:
                    raise Mistake("comma_left_out", (start, token.span[1]), spelling="[…], […]")
                found = self.make("index", None, start, found, *self.listed(self.subscript))
            elif token.kind in ("name", "number", "("):
                raise self.side_by_side(found, start)
            else:
                return found

    def side_by_side(self, left: Expression, start: int) -> Mistake:
        """The next token follows an operand with no sign between."""
        token, end = self.peek(), self.peek(-1).span[1]
        bracket = self.opened[-1] if self.opened else None
        if bracket and self.peek(1).kind == "=" and "\n" in self.text[end : token.span[0]]:
            # A bracket that was left open has swallowed the start of the next line.
            return Mistake("unclosed", bracket.span, found=bracket.text)
        span, after = (start, token.span[1]), "(…)" if token.kind == "(" else token.text[:40]
        before = self.text[start:end] if end - start <= 40 else "…"
        if bracket and (self.peek(1).kind == "=" or self.peek(-1).kind == token.kind == "number"):
            return Mistake("comma_left_out", span, spelling=f"{before}, {after}")
        if token.text in ("if", "for", "and", "or"):
            return Mistake("only_expressions", token.span, found=token.text)
        if left.kind == "name" and left.what in FUNCTIONS:
            return Mistake("brackets_left_out", span, spelling=f"{before}({after})")
        power = re.search(POWER_OF_NAME, self.text[max(0, end - 60) : end])
        if power and power["name"] in FUNCTIONS:
            return Mistake("power_after", span, spelling=f"{power['name']}(…){power['power']}")
        if self.peek(-1).kind == "number" and token.text in "¼½¾":
            return Mistake("mixed_number", span, spelling=f"({before} + {after})")
        if left.kind in ("name", "attribute") and token.kind == "name":
            return Mistake("product_left_out", span, spelling=f"{before} * {after}", other=f"{before} @ {after}")
        return Mistake("times_left_out", span, spelling=f"{before} * {after}")

    def atom(self) -> Expression:
        token = self.peek()
        start = token.span[0]
        if token.kind == "(":
            parts = self.listed(self.expression)
            alone = len(parts) == 1 and self.peek(-2).kind != ","
            return parts[0] if alone else self.make("tuple", None, start, *parts)
        if token.kind == "[":
            return self.make("list", None, start, *self.listed(self.expression))
        if token.kind not in ("number", "text", "name"):
            raise self.unexpected()
        self.take()
        if token.kind != "name":
            return self.make("literal", number_of(token) if token.kind == "number" else token.text[1:-1], start)
        if token.text in WORDS:
            return self.make("literal", WORDS[token.text], start)
        if self.peek().kind == "(":
            return self.call("call", token.text, start)
        if self.timed and self.skip("[", "t", "-", "1", "]"):
            return self.make("previous", token.text, start)
        if self.timed and self.skip("[", "t", "+", "1", "]"):
            return self.make("next", token.text, start)
        if self.timed and not self.skip("[", "t", "]") and self.skip("[", "t"):
            raise Mistake("other_step", (start, self.peek(1).span[1]), name=token.text)
        return self.make("name", token.text, start)

    def listed(self, item: Callable[[], Expression]) -> list[Expression]:
        """What stands between a pair of brackets, with commas between."""
        self.opened.append(self.take())
        found = []
        while self.peek().kind not in (")", "]"):
            found.append(item())
            if not self.skip(",") and self.peek().kind not in (")", "]"):
                raise self.unexpected()
        self.opened.pop()
        self.take()
        return found

    def call(self, kind: str, name: str, start: int, *owner: Expression) -> Expression:
        keywords: dict[str, None] = {}

        def argument() -> Expression:
            if self.peek().kind == "name" and self.peek(1).kind == "=":
                if self.peek().text in keywords:
                    raise Mistake("keyword_twice", self.peek().span, name=self.peek().text)
                keywords[self.take().text] = None
                self.take()
            elif keywords:
                raise Mistake("keyword_first", self.peek().span)
            return self.expression()

        parts = self.listed(argument)
        return self.make(kind, name, start, *owner, *parts, keywords=tuple(keywords))

    def subscript(self) -> Expression:
        start = self.peek().span[0]
        if self.skip("..."):
            return self.make("literal", Ellipsis, start)
        bounds: list[Expression] = []
        while True:
            left_out = self.peek().kind in (":", ",", "]") and (bounds or self.peek().kind == ":")
            bounds.append(self.make("literal", None, start) if left_out else self.expression())
            if len(bounds) == 3 or not self.skip(":"):
                return bounds[0] if len(bounds) == 1 else self.make("slice", None, start, *bounds)
