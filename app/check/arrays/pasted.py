"""Arrays as programs print them and spreadsheets copy them: NumPy, PyTorch, pandas, JSON, MATLAB, rows of cells."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...document.numerals import USUAL, meanings
from ...messages import InputError, quoted

BRACKET = re.compile(r"[][()]")
WORD = re.compile(r"""[^][()\s,;=:'"{}]+""")
INDEX = re.compile(r"\[[\d, ]+\](?=\s*[=:])")
SCALAR_WRAPPER = re.compile(r"\b(?:np\.float\d+|tensor|array)\(([^][(),]+)[^][()]*\)")
CONSOLE = re.compile(r">>>|(?:In |Out)\[\d*\]:|\bans =|Parameter containing:|\bprint\(([\w.]+)\)")
"""What a console puts around its answers. Of `print(dW)`, the name is kept."""
KEYED = re.compile(r"""\b\w+\[(["'])([\w.]+)\1\]""")
"""`grads["dW1"]` is named by its key."""
FULL_WIDTH = str.maketrans("，；：＝（）［］【】", ",;:=()[][]")
DECIMALS = re.compile(r"[.,](\d+)$")
DEEPEST = 12


class Pasted(NamedTuple):
    numbers: Any
    """Nested lists."""
    decimals: int
    """The most that any entry is written with. Zeros at the end count."""


def named_parts(text: str) -> list[tuple[str, str]]:
    """Each name, with the text up to the next. A name is a word outside all brackets. What has none is named ""."""
    text = CONSOLE.sub(r"\1", KEYED.sub(r"\2", text.translate(FULL_WIDTH)))
    names = list[tuple[int, int]]()
    for start, stop in outside_brackets(text):
        for word in WORD.finditer(text, start, stop):
            is_call = text.startswith("(", word.end())
            if not (USUAL.fullmatch(word[0]) or is_call or meanings(word[0])) and any(map(str.isalpha, word[0])):
                index = INDEX.match(text, word.end())
                names.append((word.start(), index.end() if index else word.end()))
    ends = [start for start, _ in names[1:]] + [len(text)]
    parts = [("", text[: names[0][0] if names else None])]
    parts += [(text[start:stop], text[stop:end]) for (start, stop), end in zip(names, ends, strict=False)]
    stripped = [(name, part.strip(" \t\r\n=:,;'\"{}")) for name, part in parts]
    return [(name, part) for name, part in stripped if name or part]


def outside_brackets(text: str) -> Iterator[tuple[int, int]]:
    depth = start = 0
    for found in BRACKET.finditer(text):
        if depth == 0:
            yield start, found.start()
        depth, start = depth + 1 if found[0] in "[(" else max(depth - 1, 0), found.end()
    if depth == 0:
        yield start, len(text)


def readings(text: str) -> list[Pasted]:
    """What a text may mean. Outside brackets, a comma may part two cells or be a decimal mark."""
    if "..." in text or "…" in text:
        raise InputError((), "array.abridged")
    text = SCALAR_WRAPPER.sub(r"\1", text.translate(FULL_WIDTH))
    if "[" in text:
        return [read(nested(text[text.index("[") : text.rfind("]") + 1]))]
    rows = [row for row in text.splitlines() if row.strip()]
    if "\t" in text or ("," in text and ";" in text):
        return [read(unlabelled([[cell for cell in re.split("[\t;]", row) if cell.strip()] for row in rows]))]
    rows = [part for row in rows for part in row.split(";") if part.strip()]
    parted, spaced = unlabelled([row.replace(",", " ").split() for row in rows]), [row.split() for row in rows]
    if "," in text and "." not in text and all(meanings(cell) for row in spaced for cell in row):
        return [read(cells) for cells in (parted, spaced) if len(set(map(len, cells))) == 1] or [read(parted)]
    return [read(parted)]


def unlabelled(rows: list[list[str]]) -> list[list[str]]:
    """Without the numbers that pandas puts above the columns and before the rows, which leave the corner empty."""

    def counts(cells: list[str]) -> bool:
        return [cell.strip() for cell in cells] == list(map(str, range(len(cells))))

    labelled = rows[1:] and all(len(row) == len(rows[0]) + 1 for row in rows[1:])
    return (
        [row[1:] for row in rows[1:]] if labelled and counts(rows[0]) and counts([row[0] for row in rows[1:]]) else rows
    )


def nested(text: str) -> list[Any]:
    """The cells between brackets. As in MATLAB, a semicolon ends a row."""
    if ";" in text and text.count("[") == 1:
        text = f"[{text.replace(';', '][')}]".replace("[]", "")
    open_lists: list[list[Any]] = [[]]
    for token in re.findall(r"[][]|[^][\s,]+", text):
        if token == "[" and len(open_lists) < DEEPEST:
            open_lists[-1].append([])
            open_lists.append(open_lists[-1][-1])
        elif token == "]" and open_lists[1:]:
            open_lists.pop()
        else:
            open_lists[-1].append(token)
    if open_lists[1:] or not text:
        raise InputError((), "array.unclosed")
    return open_lists[0][0] if len(open_lists[0]) == 1 else open_lists[0]


def read(cells: list[Any]) -> Pasted:
    decimals = 0

    def number(cell: Any) -> Any:
        nonlocal decimals
        if isinstance(cell, list):
            return list(map(number, cell))
        if written := DECIMALS.search(cell):
            decimals = max(decimals, len(written[1]))
        if USUAL.fullmatch(cell):
            return float(cell)
        # Of the two meanings of 1,234 in a cell of its own, the last has the decimal comma.
        for meaning in meanings(cell)[-1:]:
            return float(meaning)
        raise InputError((), "array.not_a_number", text=quoted(cell))

    return Pasted(number(cells), decimals)
