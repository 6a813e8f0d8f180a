"""The rows in and under a table that are no samples: notes, comments, ruled lines and totals."""

import re
from math import isclose

from .cells import Cell, is_absent, is_numeral, is_word
from .grid import Row
from .header import Top

MOST_NOTES = 50
RULE = re.compile(r"```\w*|[-=:+|]*")
"""Markdown's fences, and the lines that are drawn under a header."""
MARKED = re.compile(r"(?i)[*#†※]|[^\d:：][^:：]{0,30}(?::(?: |$)|：)|(?:notes?|sources?|备?注|(?:数据)?来源)$")
SUMMARY = re.compile(r"((grand )?totals?|sum|summe|gesamt|average|mean|合计|总计|平均值?)[:：]?", re.IGNORECASE)


def is_ruled(row: Row) -> bool:
    return all(map(RULE.fullmatch, row.cells)) and bool(re.search(r"```|---|===|:--|--:", " ".join(row.cells)))


def count_notes(top: Top, rows: list[Row]) -> int:
    """How many of the last rows are notes."""
    count = 0
    for at in range(len(rows) - 1, max(0, len(rows) - 1 - MOST_NOTES), -1):
        apart = rows[at].number - rows[at - 1].number > rows[1].number - rows[0].number or len(rows) == 2
        apart = apart and rows[at].number > rows[at - 1].number + 1
        if is_note(top, rows[at], apart):
            count = len(rows) - at
        elif is_sample(top, rows[at]):
            break
    return count


def is_sample(top: Top, row: Row) -> bool:
    """Whether nothing about it but its place could make it a note."""
    if top.numeric:
        return top.holds_numbers(row) or not any(map(is_word, row.cells)) or is_numeral(row.filled[0])
    return len(row.filled) >= top.fullest or len(row.cells) >= top.width


def is_note(top: Top, row: Row, apart: bool) -> bool:
    """A row with a missing or mistyped value is none: it is reported when its column is chosen."""
    opening = row.filled[0]
    at = row.cells.index(opening)
    if top.spaced and len(row.cells) > top.width and sum(map(is_word, row.cells)) > top.width:
        return True
    if is_absent(opening) or is_numeral(opening) or SUMMARY.fullmatch(opening):
        return False
    if is_sample(top, row):
        return bool(MARKED.match(opening)) and (at in top.numeric or apart)
    prose = len(" ".join(row.filled).split()) > 2 or len(re.findall(r"[\u4e00-\u9fff]", opening)) > 5
    if opening[0].isdigit() and not (prose and len(row.filled) == 1):
        return False
    lone = len(row.filled) == 1 and (at in top.numeric or row.length < top.width) and " " in opening
    return apart or bool(MARKED.match(opening)) or lone or (prose and len(row.filled) != top.fullest) or is_end(opening)


def is_end(cell: str) -> bool:
    return cell.lower() in ("end", "eof") or bool(re.fullmatch(r"[(\[].+ .+[)\]]", cell))


def count_summaries(rows: list[list[Cell]]) -> int:
    """How many of the last rows call themselves a total or a mean, and hold one. They would be wild outliers."""
    named = 0
    while named < min(5, len(rows) - 2) and any(
        isinstance(cell, str) and SUMMARY.fullmatch(cell) for cell in rows[-1 - named][:2]
    ):
        named += 1
    if not named:
        return 0
    above = rows[:-named]
    columns = [[value for value in column if isinstance(value, float)] for column in zip(*above, strict=True)]
    sums = [(sum(c), sum(c) / len(c)) if len(c) >= max(2, len(above) - 2) else () for c in columns]

    def holds_one(row: list[Cell]) -> bool:
        pairs = ((cell, one) for cell, both in zip(row, sums, strict=True) for one in both)
        return any(isinstance(cell, float) and cell and isclose(cell, one, rel_tol=2e-3) for cell, one in pairs)

    return next((count for count in range(named) if not holds_one(rows[-1 - count])), named)
