"""A first guess at how to learn from a table: what each column holds, and which are inputs and target."""

import re
from collections import Counter
from itertools import islice, pairwise
from typing import Any, Literal

from .cells import DATE, Cell
from .header import TARGET_NAME
from .labels import FEW_LABELS, MOST_CLASSES, are_few, holds_labels, missing_among, tally

Kind = Literal["number", "code", "label", "id", "date", "text", "sparse"]
"""A code is one of a few whole numbers, which may stand for classes. A sparse column is mostly empty."""
USEFUL = ("number", "code", "label")

ID_NAME = re.compile(r"(?i:(?:.*[ _.-])?(?:id|uuid))|.*[a-z\u4e00-\u9fff]I[dD]|(?i:id[ _].*)|.*(?:编号|序号|学号|工号)")
COUNTER_NAME = re.compile(r"(?i)|#|no\.?|nr\.?|index|idx|row ?(?:names?|number)?|unnamed: 0|serial no\.?|sample|序")
DATE_NAME = re.compile(r"(?i)(?:.*[ _])?(?:date|datetime|timestamp|datum)|.*(?:日期|时间戳)")
PERIOD_NAME = re.compile(r"(?i)year|month|week|day|jahr|年份?|月份?")
PACKED_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[012])(?:0[1-9]|[12]\d|3[01])\.0")


def kind_of(name: str, cells: list[Cell], leftmost: bool) -> Kind:
    """`name` is as it was written, and empty if there was none."""
    numbers, texts = tally(cells)
    for text in missing_among(texts) if numbers else ():
        del texts[text]
    if ID_NAME.fullmatch(name) and all(number.is_integer() for number in numbers) and not is_class_id(name):
        return "id"
    if 2 * (numbers.total() + texts.total()) < len(cells):
        return "sparse"
    some = list(islice(texts, 50))
    if DATE_NAME.fullmatch(name) or (
        texts.total() > numbers.total() and 2 * sum(bool(DATE.fullmatch(text)) for text in some) > len(some)
    ):
        return "date"
    if holds_labels(numbers, texts) or texts.total() > numbers.total():
        distinct, total = len(numbers) + len(texts), numbers.total() + texts.total()
        few = distinct <= FEW_LABELS and (distinct < total or (total == 2 and not leftmost))
        return "label" if distinct > 1 and (few or distinct <= min(MOST_CLASSES, total / 2)) else "text"
    return kind_of_numbers(name, numbers, leftmost)


def is_class_id(name: str) -> bool:
    return bool(re.match(r"(?i)class|label|target|category|类别", name))


def kind_of_numbers(name: str, numbers: Counter[float], leftmost: bool) -> Kind:
    if not all(number.is_integer() for number in numbers):
        return "number"
    if all(PACKED_DATE.fullmatch(str(number)) for number in numbers):
        return "date"
    if len(numbers) == numbers.total() > 2:
        counting = all(b == a + 1 for a, b in pairwise(numbers))
        if PERIOD_NAME.fullmatch(name) and (counting or all(b == a - 1 for a, b in pairwise(numbers))):
            return "date"
        if COUNTER_NAME.fullmatch(name) and leftmost and (name or (counting and len(numbers) > 4)):
            return "id"
        if counting and len(numbers) > FEW_LABELS and name.lower() not in ("x", "n"):
            return "id"
    return "code" if len(numbers) > 1 and are_few(numbers) and numbers.total() > 3 else "number"


def guess_choice(names: list[str], kinds: list[Kind], columns: list[list[Cell]]) -> dict[str, Any]:
    """The target is named like one, or else is the last column that varies. Alone, it is a series to go on with."""
    useful = [at for at, kind in enumerate(kinds) if kind in USEFUL]
    varied = [at for at in useful if any(cell != columns[at][0] for cell in columns[at])] or useful
    if not useful:
        return {"inputs": [], "targets": [], "classes": False, "steps": None}
    # Beside x and z, y is a coordinate, and so it is beside x when a column of labels follows.
    coordinate = "z" in map(str.lower, names) or kinds[varied[-1]] != "number"
    named = [at for at in varied if TARGET_NAME.fullmatch(names[at]) and not (coordinate and names[at] in "yY")]
    target = (named or varied)[-1]
    series = len(useful) == 1
    return {
        "inputs": [names[at] for at in useful if series or at != target],
        "targets": [names[target]],
        "classes": kinds[target] == "code",
        "steps": max(1, min(16, len(columns[0]) // 5)) if series else None,
    }
