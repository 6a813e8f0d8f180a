"""Where a table begins: below any title and notes, with or without a row of names."""

import re
from collections import Counter
from itertools import islice, pairwise

from .cells import UNIT, is_absent, is_numeral, is_word, readings
from .grid import Grid, Row
from .labels import NO_NUMBER

TOP_ROWS = 100
TARGET_NAME = re.compile(r"(?i)y|target|label|class|outcome|output|species|diagnosis|survived|标签|类别|目标值?|输出")


class Top:
    """A grid's first rows, and what the later of them show of the table's columns."""

    def __init__(self, grid: Grid) -> None:
        self.spaced = grid.delimiter == " "
        self.all = grid.rows
        self.rows = grid.rows[:TOP_ROWS]
        # Rows of prose, above or below a short table, say nothing of its columns.
        counted = [row for row in self.rows if 2 * sum(map(is_numeral, row.filled[:20])) >= len(row.filled[:20])]
        body = counted if len(counted) > 1 else self.rows[len(self.rows) // 2 :]
        body = body[len(body) // 2 :] if len(body) > 20 else body
        lengths = Counter(len(row.cells) for row in reversed(body))
        self.width = lengths.most_common(1)[0][0] if self.spaced else max(lengths)
        self.fullest = max(len(row.filled) for row in body)
        votes: Counter[int] = Counter()
        for row in body:
            votes.update({at: 1 if is_numeral(c) else -1 for at, c in enumerate(row.cells) if not is_absent(c)})
        self.numeric = {at for at, vote in votes.items() if vote > 0}

    def holds_numbers(self, row: Row) -> bool:
        """Whether it has numbers where the table has them."""
        if is_comment(row) or (self.spaced and len(row.cells) != self.width and any(map(is_word, row.cells))):
            return False
        cells = [row.cell(at) for at in self.numeric]
        numbers, words = sum(map(is_numeral, cells)), sum(map(is_word, cells))
        # Half numbers and half words is a damaged row if it is complete, and otherwise a note such as "Year, 2024".
        return numbers > words or (numbers == words > 0 and len(row.filled) >= self.fullest > 2)

    def recurs(self, at: int) -> bool:
        """Whether most of a row's words come again in their columns, as labels do and names do not."""
        cells, below = self.rows[at].cells, self.all[at + 1 :]
        # Files that were joined end to end repeat their header.
        others = [row for row in below if row.cells != cells]
        if not self.numeric and (len(cells) == 1 or 5 * (len(below) - len(others)) > len(below)):
            others = below
        words = list(islice((column for column, cell in enumerate(cells) if is_word(cell)), 20))
        unique = [column for column in words if not any(row.cell(column) == cells[column] for row in others)]
        named = any(column in self.numeric or TARGET_NAME.fullmatch(cells[column]) for column in unique)
        return 2 * len(unique) < len(words) and not named

    def numbers_columns(self, at: int) -> bool:
        """Whether a row of numbers names the columns, as pandas' 0, 1, 2 does, or a run of years or wavelengths."""
        row, below = self.rows[at], self.rows[at + 1 :]
        run = {column: cell for column, cell in enumerate(row.cells) if is_numeral(cell)}
        if not below or not run or not all(cell.isdecimal() and len(cell) < 10 for cell in run.values()):
            return False
        first, *_ = values = [int(cell) for cell in run.values()]
        columns = [(int(cell), numbers_in(below, column)) for column, cell in run.items()]
        steps = {b - a for a, b in pairwise(values)}
        if (
            is_word(row.cells[0])
            and len(steps) == 1
            and min(steps) > 0
            and first >= 100
            and all(is_far(*pair) for pair in columns)
        ):
            return len(run) > 2 or 1900 <= first <= 2100
        shortest = 1 if first == 0 else 5 if first == 1 else 3 if 1900 <= first <= 2100 else None
        if not shortest or len(run) < shortest or steps - {1}:
            return False
        if self.spaced and len(row.cells) == self.width - 1:
            return True
        for column in set(range(len(row.cells))) - run.keys():
            name, cells = row.cells[column], [other.cell(column) for other in below]
            if not name and column == 0 and all(cells) and len(set(cells)) == len(cells):
                return True
            if is_word(name) and not any(other.cell(column) == name for other in self.all[at + 1 :]):
                repeating = len(run) > 2 and 2 * len(set(cells)) <= len(cells)
                if column in self.numeric or repeating or TARGET_NAME.fullmatch(name):
                    return True
        if len(run) < 2 or is_progression([first, *columns[0][1]]):
            return False
        if len(run) > 2 and all(lies_below(value, column) for value, column in columns):
            return True
        return len(run) >= 5 or 2 * sum(is_foreign(value, column) for value, column in columns) > len(run)

    def as_names(self, row: Row) -> Row:
        """Without the # that `numpy.savetxt` puts before a header, which it writes as it was given."""
        if not is_comment(row) or (row.cells[0] == "#" and len(row.cells) == self.width):
            return row
        cells = row.cells[1:] if row.cells[0] == "#" and self.spaced else [row.cells[0][1:].strip(), *row.cells[1:]]
        if len(cells) == 1 and len(parts := re.split(r"[\s,;]+", cells[0])) == self.width:
            cells = parts
        return Row(row.number, cells, len(cells))

    def fits(self, row: Row) -> bool:
        """Whether it is wide enough to name the columns. R gives its column of row names no name."""
        if self.spaced:
            return 0 <= self.width - len(row.cells) <= 1 and bool(row.cells)
        return len(row.cells) > 1 or self.width == 1 or (self.width == 2 and self.counts_rows())

    def counts_rows(self) -> bool:
        return [row.cells[0] for row in self.rows[1:4]] == ["1", "2", "3"] and not is_numeral(self.rows[0].cells[0])


def is_comment(row: Row) -> bool:
    return bool(re.match(r"#(?: (?!of )|$)", row.cell(0)))


def numbers_in(rows: list[Row], column: int) -> list[float]:
    found = (readings(row.cell(column)) for row in rows)
    return [value for point, comma in found if (value := comma if point is None else point) is not None]


def is_progression(values: list[float]) -> bool:
    steps = {round(b - a, 6) for a, b in pairwise(values)}
    return len(values) > 2 and len(steps) == 1


def is_foreign(value: int, column: list[float]) -> bool:
    """Whether a whole number is out of place above these: they have fractions, or lie far from it."""
    return 2 * sum(not number.is_integer() for number in column) > len(column) or is_far(value, column)


def is_far(value: int, column: list[float]) -> bool:
    return len(column) > 1 and min(abs(value - number) for number in column) > max(2, max(column) - min(column))


def lies_below(value: int, column: list[float]) -> bool:
    """Further than these lie from each other, so that it is not merely the least of them."""
    return len(column) > 7 and min(column) - value > max(2, 4 * (max(column) - min(column)) / len(column))


def is_damaged(row: Row) -> bool:
    """Whether a row of words was meant as a sample: it has a date, or something like 12x or inf."""
    return any(re.match(r"[-−]?\d|.*\d[.,]\d", cell) or cell.lower() in NO_NUMBER for cell in row.filled)


def is_units(row: Row) -> bool:
    words = [cell for cell in row.cells if not is_absent(cell)]
    return set(row.filled) == {"-"} or 2 * sum(bool(UNIT.fullmatch(cell)) for cell in words) > len(words)


def find_header(top: Top, wanted: bool | None) -> tuple[Row | None, int]:
    """The row of names, if there is one, and the place among the grid's rows of the first sample."""
    first = next((at for at, row in enumerate(top.rows) if top.holds_numbers(row)), None) if top.numeric else None
    above = {at: top.as_names(row) for at, row in enumerate(top.rows[:first])}
    at = fullest_row(top, {at: row for at, row in above.items() if top.fits(row)}, first)
    if at is None or (first is not None and len(above[at].filled) < top.fullest - 1 and top.numbers_columns(first)):
        start = first or 0
        named = wanted or (wanted is None and top.numbers_columns(start))
        return (top.rows[start], start + 1) if named else (None, start)
    if wanted is False or (wanted is None and top.recurs(at)):
        return None, at
    start = at + 1
    # Units or descriptions may stand between the names and the numbers.
    while first and start < first and is_subheading(top, start):
        start += 1
    return above[at], start


def fullest_row(top: Top, candidates: dict[int, Row], first: int | None) -> int | None:
    """Of the rows above the numbers, the one with most words. A title that is cut at its spaces may have as many."""
    if not candidates:
        return None
    if first is None:
        widest = max(len(row.cells) for row in candidates.values())
        return next(at for at, row in candidates.items() if len(row.cells) == widest or row.length == widest > 2)

    def merit(at: int) -> tuple[int, bool, int, int]:
        row = candidates[at]
        words = sum(not is_absent(cell) for cell in row.cells) + (not row.cells[0])
        # A name that heads several columns is that of their group.
        words -= len(set(row.filled)) <= len(row.filled) / 2
        plain = not (row.cells[0].endswith((":", "：")) or is_units(row) or (is_damaged(row) and at - 1 in candidates))
        # An empty row sets notes apart from the table.
        block = row.number - at
        late = top.spaced or is_comment(top.rows[at]) or top.width <= 2
        return min(words, top.width), plain, block, at * late

    return max(candidates, key=merit)


def is_subheading(top: Top, at: int) -> bool:
    row = top.rows[at]
    worded = is_units(row) or (any(is_word(row.cell(column)) for column in top.numeric) and not is_damaged(row))
    return worded and not any(map(is_numeral, row.cells)) and not top.recurs(at)
