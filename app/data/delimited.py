"""A text file cut into cells, at the delimiter that makes the best table of it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from ..messages import InputError
from .cells import DATE, UNIT, is_numeral
from .grid import MOST, Grid, Row, at_most, filled_rows

DELIMITERS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
"""Of two that fit equally well, the earlier is taken."""
GAP = "  "
"""Stands for two spaces or more, which leaves "sepal length" in one piece."""
ALIKE = {"space": [" ", GAP], "comma": [",", "，"]}
"""A Chinese keyboard types the second of these commas."""

ENCODINGS = ("utf_8", "utf_16", "gbk", "big5", "shift_jis", "euc_kr", "cp1250", "cp1251", "cp1252", "mac_roman")
DETECTED = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
    "gb18030",
    "cp1252",
)
"""A few names in a table of numbers are too little to tell more encodings apart; the others can be asked for."""
FOREIGN_WORD = re.compile(rb"(?<![^\t\r\n ,;])[!-+\--:<-~]*+[^\t\r\n -~][^\t\r\n ,;]*")
"""chardet expects prose, and numbers or one label said a hundred times mislead it. It is given each of these once."""

LINE = re.compile(r"[^\r\n]+\r?\n?|\r\n?|\n")
QUOTED = r'"((?:[^"\\]|\\.|"")*+)"(?!\S)'
SPACED = {" ": re.compile(rf"{QUOTED}|(\S+)"), GAP: re.compile(rf"{QUOTED}|(\S+(?: \S+)*+)")}
SAMPLE_LINES, SAMPLE_CHARACTERS, SAMPLE_CELLS = 100, 200_000, 12
LONGEST_LINE, MOST_LINES = 1_000_000, 2**21
"""A spreadsheet may save all of its million rows, most of them empty."""


def read_text(content: bytes, encoding: str | None, delimiter_name: str | None) -> Grid:
    text = decode(content, encoding)
    # Excel reads a first line such as "sep=;" as naming the delimiter, and does not show it.
    named = re.match(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n|\r|\n)', text)
    text = text[named.end() :] if named else text
    if delimiter_name:
        choices = ALIKE.get(delimiter_name, [DELIMITERS[delimiter_name]])
    else:
        choices = [named[1]] if named else [*DELIMITERS.values(), "，", GAP]
    delimiter = best_delimiter(text, choices) if len(choices) > 1 else choices[0]
    rows = filled_rows(split(lines_of(text), delimiter))
    if delimiter in ALIKE["comma"] and not (delimiter_name or named) and one_column_with_commas(rows):
        rows = filled_rows(split(lines_of(text), delimiter := "\t"))
    return Grid(rows, delimiter[0])


def decode(content: bytes, encoding: str | None) -> str:
    if encoding is None:
        # The static site fetches a library when it is first imported.
        import chardet

        words = dict.fromkeys(word[0] for word in islice(FOREIGN_WORD.finditer(content), 100_000))
        encoding = chardet.detect(b" ".join(words), include_encodings=DETECTED)["encoding"]
    if encoding is None:
        raise InputError((), "table.not_text")
    try:
        # DOS programs end a file with Ctrl+Z.
        return content.decode(encoding).removeprefix("\ufeff").removesuffix("\x1a")
    except UnicodeError:
        raise InputError(("encoding",), "table.encoding", encoding=encoding) from None


def lines_of(text: str) -> Iterator[str]:
    for number, line in enumerate(LINE.finditer(text)):
        if number > MOST_LINES:
            at_most("rows", number)
        if line.end() - line.start() > LONGEST_LINE:
            at_most("columns", MOST["columns"] + 1)
        yield line[0]


def split(lines: Iterable[str], delimiter: str, strict: bool = True) -> Iterator[list[str]]:
    if delimiter in SPACED:
        for line in lines:
            yield [bare or re.sub(r'["\\]"', '"', inner).strip() for inner, bare in SPACED[delimiter].findall(line)]
        return
    number = 0
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
            number += 1
            yield [cell.strip() for cell in cells]
    except csv.Error as error:
        if strict:
            raise InputError(("rows", number), "table.malformed", row=number + 1, cause=str(error)) from None


def best_delimiter(text: str, choices: list[str]) -> str:
    """A file of one column is taken as delimited by tabs, of which it has none."""
    lines = list(islice(filter(str.strip, lines_of(text[:SAMPLE_CHARACTERS])), SAMPLE_LINES))
    # A comment may be written in another way than the table.
    lines = [line for line in lines if not line.startswith("# ")] or lines
    fits: dict[str, float] = {}
    even = set()
    for delimiter in choices:
        rows = [cells for cells in split(lines, delimiter, strict=False) if len(cells) > 1]
        if len(rows) >= min(2, len(lines) / 2) and rows:
            usual, count = Counter(map(len, reversed(rows))).most_common(1)[0]
            even |= {delimiter} if count == len(lines) else set()
            fits[delimiter] = sum(neatness(cells) / (1 if len(cells) == usual else 2) for cells in rows)
    # Any prose has spaces. They yield to a delimiter that cuts every line alike, and must do better than none at all.
    aligned = even & SPACED.keys() and (even <= {",", *SPACED} or re.search(r"\d\.? +[-\d.]+ +-?\d", lines[-1]))
    if even - SPACED.keys() and not aligned:
        fits = {delimiter: fit for delimiter, fit in fits.items() if delimiter not in SPACED}
    elif "\t" in choices and fits.keys() <= SPACED.keys():
        fits["\t"] = sum(neatness([line.strip()]) for line in lines)
    return max(fits, key=lambda delimiter: round(fits[delimiter], 6), default=choices[0])


def neatness(cells: list[str]) -> float:
    """1 for a row of numbers, less for words, and least for cells that seem to hold several."""

    def of(cell: str) -> float:
        if is_numeral(cell):
            return 1
        if DATE.fullmatch(cell):
            return 0.95
        if (parts := cell.rpartition(" "))[0] and is_numeral(parts[0]) and UNIT.fullmatch(parts[2]):
            return 0.75
        if re.search(r'[;\t|"]|[\d.] +[-−.]?\d', cell):
            return 0.05
        return 0.2 if "," in cell or GAP in cell else 0.35 if " " in cell else 0.4

    judged = [cell for cell in cells if cell][:SAMPLE_CELLS]
    return sum(map(of, judged)) / len(judged) if judged else 0


def one_column_with_commas(rows: list[Row]) -> bool:
    """Whether one name stands right above values such as 1,5, which were cut at their commas."""
    values = [row for row in rows if row.cells[0].lstrip("-−+")[:1].isdigit()]
    at = rows.index(values[0]) - 1 if values else -1
    if at < 0 or rows[at].length > 1 or rows[at].number + 1 < values[0].number or rows[at].cells[0][0] == "#":
        return False
    # The last line of a preamble is no name, unless the rows cannot be two columns.
    alone = at == 0 or rows[at - 1].number + 1 < rows[at].number or any(row.length == 1 for row in values)
    return alone and all(is_numeral(",".join(row.cells)) for row in values)
