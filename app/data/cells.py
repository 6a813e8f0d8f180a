"""What a cell's text stands for: a number under the table's decimal mark, a word, or a value that is missing."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ..document.numerals import Mark, Readings, readings_of
from ..messages import InputError, quoted

Cell = float | str | None

FORMULA_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
ABSENT = frozenset(("", "na", "n/a", "n.a.", "<na>", "nan", "null", "?", "-", "–", "—", "−", *FORMULA_ERRORS))
"""What people and programs write for a value that they do not have."""
UNIT = re.compile(r"[(\[（].*[)\]）]|[kcmµμn]?(?:[mgsLlNVAWJK]|Hz|Pa|mol)[²³23]?(?:/\S+)?|°[CF]?|%|min|h")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]{{0,6}}\.?"
DATE = re.compile(
    r"(?i)(?:\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[-/]\d{4}|\d{4}[- ]?Q[1-4]"
    rf"|(?:\d{{4}}年)?\d\d?月(?:\d\d?日)?|\d{{4}}年|\d\d?[- ]{MONTH}(?:[- ,]+\d{{2,4}})?"
    rf"|{MONTH}[- ]\d{{1,4}}(?:, ?\d{{4}})?"
    r"|\d\d?:\d\d[\d:.]*)(?:[T ]\d\d?:\d\d[\d:.+Z-]*)?(?: ?[AP]M| UTC)?"
)


class Stored(str):
    """A number that a workbook holds as one, so that no decimal mark applies to it."""

    __slots__ = ()


def readings(cell: str) -> Readings:
    return (float(cell), float(cell)) if type(cell) is Stored else readings_of(cell)


def is_numeral(cell: str) -> bool:
    return readings(cell) != (None, None)


def is_absent(cell: str) -> bool:
    return cell.strip().lower() in ABSENT


def is_word(cell: str) -> bool:
    return not is_absent(cell) and not is_numeral(cell)


def converted(
    columns: Iterable[tuple[str, Sequence[str]]], numbers: list[int], mark: Mark | None, delimiter: str | None
) -> list[list[Cell]]:
    """Each named column's cells. Its decimal mark is that of its numbers with only one reading, or else the table's."""
    done: list[list[Cell]] = []
    undecided, overall = [], 0
    for title, cells in columns:
        counts = Counter(cells)
        read = {cell: readings(cell) for cell in counts}
        lead = sum(counts[cell] * ((comma is None) - (point is None)) for cell, (point, comma) in read.items())
        overall += lead
        own = mark or mark_of(lead)
        if not own and any(point != comma for point, comma in read.values()):
            undecided.append((len(done), title, cells, read))
        done.append(under(own or "point", cells, read))
    for at, title, cells, read in undecided:
        done[at] = under(mark_of(overall) or usual_mark(title, cells, read, numbers, delimiter), cells, read)
    return done


def mark_of(lead: int) -> Mark | None:
    return None if lead == 0 else "point" if lead > 0 else "comma"


def under(mark: Mark, cells: Sequence[str], read: dict[str, Readings]) -> list[Cell]:
    at = mark == "comma"
    values = {cell: cell or None if both[at] is None else both[at] for cell, both in read.items()}
    return [values[cell] for cell in cells]


def usual_mark(
    title: str, cells: Sequence[str], read: dict[str, Readings], numbers: list[int], delimiter: str | None
) -> Mark:
    """For a table in which no number gives its mark away. Semicolons go with decimal commas; 1,234 alone is asked."""
    for cell, number in zip(cells, numbers, strict=True):
        point, comma = read[cell]
        if "," in cell and point != comma and None not in (point, comma):
            if delimiter == ";":
                return "comma"
            raise InputError(("decimal",), "table.decimal", row=number, column=title, found=quoted(cell))
    return "point"
