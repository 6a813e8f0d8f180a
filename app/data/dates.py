"""Which way a table runs in time. Prices and readings are often saved with the newest row first."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from .cells import MONTHS

CLOCK = re.compile(r"(?i)(\d\d?):(\d\d)(?::(\d\d))?[\d:.+Z-]*(?: ?([AP])M)?")
FIELD = re.compile(rf"(?i)\d{{1,18}}|{'|'.join(MONTHS)}")
ORDERS: dict[int, list[Sequence[int]]] = {3: [(0, 1, 2), (2, 1, 0), (2, 0, 1)], 2: [(0, 1), (1, 0)]}
"""Where the year, the month and the day may stand, by how many of them a date has."""
Moment = tuple[list[float], list[int]]
"""The fields of a date as they are written, and the time of day."""


def moment_of(cell: Any) -> Moment:
    if not isinstance(cell, str):
        return [cell] if isinstance(cell, int | float) else [], []
    time = []
    if clock := CLOCK.search(cell):
        hour, *rest = (int(part) for part in clock.groups("0")[:3])
        time = [hour % 12 + 12 * (clock[4] in "Pp") if clock[4] else hour, *rest]
    fields = FIELD.findall(CLOCK.sub("", cell).lower())
    return [int(field) if field.isdecimal() else MONTHS.index(field) + 1 for field in fields], time


def readings(moments: list[Moment]) -> Iterator[list[list[float]]]:
    """The moments in a form that sorts, for each order of the fields that gives real months and days."""
    count = len(moments[0][0])
    for order in ORDERS.get(count, [range(count)]):
        dates = [[fields[at] for at in order] for fields, _ in moments]
        if count != 3 or all(month <= 12 and day <= 31 for _, month, day in dates):
            yield [[*date, *time] for date, (_, time) in zip(dates, moments, strict=True)]


def runs_backward(cells: Sequence[Any]) -> bool:
    """Whether a column of dates never goes forward in time, and cannot be read so that it never goes back."""
    moments = [moment for moment in map(moment_of, cells) if any(moment)]
    if len({len(fields) for fields, _ in moments}) != 1:
        return False
    steps = [{later > earlier for earlier, later in pairwise(one) if later != earlier} for one in readings(moments)]
    return {False} in steps and {True} not in steps
