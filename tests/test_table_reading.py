"""Where a table begins and ends and what divides it, in the files that programs and people write."""

import io
import random
from datetime import date

import numpy as np
import pytest
from workbooks import ods, packed, xlsx

from backpath import InputError, from_table, read_table
from backpath.data import grid, workbook

MEASURED = [[5.1, 3.5, 1.4], [4.9, 3.0, 1.3], [6.2, 2.9, 4.3], [5.9, 3.1, 5.1]]


def read(text, **options):
    return read_table(text.encode(), **options)


def lines(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("header", "rows", "columns"),
    [
        ("0,1,2", MEASURED, "0 1 2"),
        ("0,1", [row[:2] for row in MEASURED], "0 1"),
        ("0,1,2", [[170, 65, 30], [182, 80, 41], [165, 58, 27]], "0 1 2"),
        ("0,1,2", [[50 + 37 * (3 * row + at) % 150 for at in range(3)] for row in range(30)], "0 1 2"),
        ("0,1,2,3,4", [[0, 0, 3, 1, 0], [0, 2, 9, 0, 4], [1, 0, 0, 0, 7]], "0 1 2 3 4"),
        ("0,1,2,target", [[*row, at % 2] for at, row in enumerate(MEASURED)], "0 1 2 target"),
        ("0,1,2,target", [[*row, kind] for kind, row in zip("abcd", MEASURED, strict=True)], "0 1 2 target"),
        ("0,1,2,kind", [[0, 1, 1, "a"], [1, 0, 2, "b"], [1, 1, 0, "a"], [0, 0, 2, "b"]], "0 1 2 kind"),
        (",0,1,2", [[at, *row] for at, row in enumerate(MEASURED)], "A 0 1 2"),
        (",0,1", [[0, 0, 1], [1, 1, 0], [2, 1, 1]], "A 0 1"),
        (",0", [[0, 7], [1, 9], [2, 4]], "A 0"),
        ("Some title\n0,1,2", MEASURED, "0 1 2"),
        (
            "city,2019,2020,2021",
            [[name, *row] for name, row in zip("abcd", MEASURED, strict=True)],
            "city 2019 2020 2021",
        ),
    ],
)
def test_a_header_of_numbers(header, rows, columns):
    table = read(f"{header}\n{lines(rows)}")
    assert (table.header, table.columns, table.rows) == (True, columns.split(), rows)
    assert len(read(f"{header}\n{lines(rows)}", header=False).rows) == len(rows) + 1


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2\n3,4,5\n6,7,8\n",
        "0,1,2,3,4\n5,6,7,8,9\n10,11,12,13,14\n",
        "0,1\n1,0\n1,1\n0,0\n",
        "0,1,2\n2,0,1\n1,1,0\n",
        "0,1\n0.5,1.65\n1,2.72\n1.5,4.48\n",
        "0.0,1.0,2.0\n5.1,3.5,1.4\n4.9,3.2,1.3\n",
        "0,1,no\n1,0,yes\n1,1,no\n0,0,yes\n",
        "0,1,NA\n1,0,3\n1,1,4\n",
        "0\n0.48\n0.84\n0.99\n",
        "high,low,yes\nlow,low,no\nhigh,high,yes\nlow,high,no\n",
        "high low yes\nlow low no\nhigh high yes\nlow high no\n",
        "a,x\na,x\nb,y\nb,y\n",
        "yes\nno\nyes\nno\n",
        "ann,tall,yes\nbob,short,no\ncy,tall,yes\n",
        "5more,more,good\n2,2,bad\n3,4,good\n5more,2,bad\n2,more,bad\n3,2,good\n2,4,bad\n",
    ],
)
def test_a_first_row_that_is_data(text):
    table = read(text)
    assert (table.header, len(table.rows), table.skipped) == (False, text.count("\n"), [])


def test_names_above_labels_stay_a_header():
    assert read("text,spam\nhello,ham\nwin,spam\n").columns == ["text", "spam"]
    assert read("high,low,yes\nlow,low,no\nhigh,high,yes\n", header=True).columns == ["high", "low", "yes"]


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("form", ["%.18e", "%8.3f", "%g"])
@pytest.mark.parametrize("header", ["", "x y z", "made on Monday, at noon\nx y z"])
def test_what_numpy_saves(delimiter, form, header):
    values, file = np.array(MEASURED) * [1, -1, 10], io.BytesIO()
    np.savetxt(file, values, form, delimiter, header=header, footer="the end")
    table = read_table(file.getvalue())
    assert table.columns == list("xyz" if header else "ABC")
    np.testing.assert_allclose(table.rows, values)
    assert table.skipped[-1] == "# the end"


NAMED = [[1, 5.1, "wild rose"], [2, -4.9, "iris"], [3, 6, "iris"]]
BARE = [row[1:] for row in NAMED]


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        ('"x" "kind"\n"1" 5.1 "wild rose"\n"2" -4.9 "iris"\n"3" 6 "iris"\n', "A,x,kind", NAMED),
        ('"x"\t"kind"\n"1"\t5.1\t"wild rose"\n"2"\t-4.9\t"iris"\n"3"\t6\t"iris"\n', "A,x,kind", NAMED),
        ('"x","kind"\n"1",5.1,"wild rose"\n"2",-4.9,"iris"\n"3",6,"iris"\n', "A,x,kind", NAMED),
        ('"","x","kind"\n"1",5.1,"wild rose"\n"2",-4.9,"iris"\n"3",6,"iris"\n', "A,x,kind", NAMED),
        ('"x" "kind"\n"1" 5,1 "wild rose"\n"2" -4,9 "iris"\n"3" 6 "iris"\n', "A,x,kind", NAMED),
        (
            '"mpg" "cyl"\n"Mazda RX4" 21 6\n"6\\" Fiat" 32.4 4\n',
            "A,mpg,cyl",
            [["Mazda RX4", 21, 6], ['6" Fiat', 32.4, 4]],
        ),
        ('"x"\n"1" 0.5\n"2" 0.7\n"3" 0.1\n', "A,x", [[1, 0.5], [2, 0.7], [3, 0.1]]),
        ("      x       kind\n1   5.1  wild rose\n2  -4.9       iris\n3   6.0       iris\n", "A,x,kind", NAMED),
        (
            "     0    1\n0  5.1  3.5\n1  4.9  3.2\n2  4.4  3.9\n",
            "A,0,1",
            [[0, 5.1, 3.5], [1, 4.9, 3.2], [2, 4.4, 3.9]],
        ),
        (
            "leaf size   the kind\n  5.1       wild rose\n -4.9       iris\n  6         iris\n",
            "leaf size,the kind",
            BARE,
        ),
        ("My own data\n  x    y  z\n---  --- --\n  1  2.5  3\n  4 -5.5  6  \n", "x,y,z", [[1, 2.5, 3], [4, -5.5, 6]]),
        ("x y\n1,5 2,5\n3,5 4,25\n", "x,y", [[1.5, 2.5], [3.5, 4.25]]),
        ("1,5 2,5\n3,5 4,25\n", "A,B", [[1.5, 2.5], [3.5, 4.25]]),
        ("1 100\n2 250\n3 310\n", "A,B", [[1, 100], [2, 250], [3, 310]]),
        ("# x,y\n1,2\n# moved the sensor\n3,4\n", "x,y", [[1, 2], [3, 4]]),
        ("#,# of rooms\n1,2\n2,4\n", "#,# of rooms", [[1, 2], [2, 4]]),
        ("| x | kind |\n|--:|:---|\n| 5.1 | wild rose |\n| -4.9 | iris |\n| 6 | iris |\n", "x,kind", BARE),
        ("day,n\n31 Jan 2024,5\n1 Feb 2024,6\n", "day,n", [["31 Jan 2024", 5], ["1 Feb 2024", 6]]),
        ("2024-01-31 10:00,5\n2024-02-01 11:00,6\n", "A,B", [["2024-01-31 10:00", 5], ["2024-02-01 11:00", 6]]),
        ("name;n\nLee, A;1,5\nWu, B;2,5\n", "name,n", [["Lee, A", 1.5], ["Wu, B", 2.5]]),
        ("n,tags\n1,a;b\n2,c;d\n", "n,tags", [[1, "a;b"], [2, "c;d"]]),
        ("city\nNew York\nSan Jose\nParis\n", "city", [["New York"], ["San Jose"], ["Paris"]]),
        ("Sales per day\n12\n15\n", "Sales per day", [[12], [15]]),
        ("sales\n1 234,5\n12 345,5\n", "sales", [[1234.5], [12345.5]]),
        ("x，y\n1，2\n3，4\n", "x,y", [[1, 2], [3, 4]]),
        ("Weights\n\nx\n1,5\n2,25\n", "x", [[1.5], [2.25]]),
        ("@relation r\n@data\n1,2\n3,4\n", "A,B", [[1, 2], [3, 4]]),
        ("w\n12 kg\n13 kg\n", "w", [["12 kg"], ["13 kg"]]),
        ("Room 12\t5\nRoom 14\t6\n", "A,B", [["Room 12", 5], ["Room 14", 6]]),
        ('1.5  8  30.\t"a b"\n2.5  4  35.\t"c"\n', "A,B,C,D", [[1.5, 8, 30, "a b"], [2.5, 4, 35, "c"]]),
        ("a,b,c\na,b,1\nb,a,2\n", "a,b,c", [["a", "b", 1], ["b", "a", 2]]),
        ("city,2019,2020\na,1.5,2.5\nb,3.5,4.5\n", "city,2019,2020", [["a", 1.5, 2.5], ["b", 3.5, 4.5]]),
        ("of,400,410,420\na,1,2,3\nb,2,3,5\n", "of,400,410,420", [["a", 1, 2, 3], ["b", 2, 3, 5]]),
        ("x,y\n1,2\nx,y\n3,4\n", "x,y", [[1, 2], [3, 4]]),
    ],
)
def test_columns_are_found(text, columns, rows):
    table = read(text)
    assert (table.columns, table.rows) == (columns.split(","), rows)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x  y  z\n1  2  3\n4     6\n7  8  9\n", "Row 3 has 2 cells between its spaces"),
        ("x,y\n1,5,2\n3,5,4\n", "Row 2 has 3 cells"),
        ("x\n1,234\n2,345\n", "decimals or thousands"),
    ],
)
def test_a_cell_is_never_moved_to_another_column(text, words):
    with pytest.raises(InputError, match=words):
        read(text)


@pytest.mark.parametrize("count", [2, 4, 12, 50, 3000])
@pytest.mark.parametrize(
    ("labels", "encoding"),
    [
        *((labels, "gbk") for labels in ("是否", "男女", "甲乙", ("合格", "不合格"), ("良性", "恶性"))),
        *((labels, "cp1252") for labels in (("sí", "no"), ("groß", "klein"), ("não", "sim"), ("été", "hiver"))),
        *(("是否", encoding) for encoding in ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
    ],
)
def test_a_few_labels_decide_the_encoding(labels, encoding, count):
    rows = [[150 + at % 41, 50 + at / 4, labels[at % 2]] for at in range(count)]
    for delimiter in ", ":
        assert read_table(lines([["height", "weight", "label"], *rows], delimiter).encode(encoding)).rows == rows


def test_one_name_at_the_end_of_a_long_file_decides_the_encoding():
    assert read_table(("x,y\n" + "1.5,plain\n" * 30_000 + "2,是\n").encode("gbk")).rows[-1] == [2, "是"]


SERIES = [112, 118, 132, 129, 121, 135]
TABLES = {
    "alone": "sales\n" + lines([value] for value in SERIES),
    "dated": "month,sales\n" + lines([f"2024-0{at + 1}", value] for at, value in enumerate(SERIES)),
    "counted": "t;sales\n" + lines(enumerate(SERIES), ";"),
    "spaced": "t sales\n" + lines(enumerate(SERIES), " "),
}


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize(
    "note",
    [
        "Source: the shop",
        "\nprovisional",
        "* estimated",
        "数据来源：国家统计局",
        "All figures are in thousands",
        "Note: rounded, adjusted, and late, by 2 days",
        "\nSource: the shop\nChecked twice\n\n2024 was a leap year",
    ],
)
def test_a_note_below_a_series_is_skipped_and_listed(text, note):
    table = read(text + note + "\n")
    assert [row[-1] for row in table.rows] == SERIES
    assert [line.replace(",", "") for line in table.skipped] == [
        line for line in note.replace(",", "").split("\n") if line
    ]
    made = from_table(table, inputs=["sales"], targets=["sales"], steps=5, test_share=0)
    assert made.targets == [[[value] for value in SERIES[1:]]]


@pytest.mark.parametrize(
    ("name", "last"),
    [("alone", "14x"), ("alone", "NA"), ("alone", "oops"), ("dated", "2024-07,"), ("dated", "2024-07,not known yet")],
)
def test_a_bad_last_value_is_no_note(name, last):
    table = read(TABLES[name] + last + "\n")
    with pytest.raises(InputError, match="Row 8, column “sales”"):
        from_table(table, inputs=["sales"], targets=["sales"], steps=2)


def test_notes_under_labels_and_totals():
    assert read("sky,play\nsun,yes\nrain,no\n\nFrom a textbook\n").skipped == ["From a textbook"]
    assert read("name,x\na,1\nb,2\nTotal,3\nSource: us\n").skipped == ["Total 3", "Source: us"]
    assert len(read("text,kind\nhello there you,ham\nRe: win money now,spam\n").rows) == 2


@pytest.mark.parametrize(
    ("top", "skipped"),
    [
        ("t,v,m\ns,m/s,kg", ["s m/s kg"]),
        ("t,v,m\n(s),[m/s],", ["(s) [m/s]"]),
        ("t,v,m\n-,-,-", ["- - -"]),
        ("t,v,m\n秒,米每秒,千克", ["秒 米每秒 千克"]),
        ("t,v,m\ntime taken,top speed,dry mass\ns,m/s,kg", ["time taken top speed dry mass", "s m/s kg"]),
        ("Run 4\n,Cart,\nt,v,m\ns,m/s,kg", ["Run 4", "Cart", "s m/s kg"]),
    ],
)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_units_below_the_header_are_skipped_and_listed(top, skipped, delimiter):
    table = read(f"{top}\n{lines(MEASURED)}".replace(",", delimiter))
    assert (table.columns, table.rows, table.skipped) == (["t", "v", "m"], MEASURED, skipped)


@pytest.mark.parametrize("top", ["x y\ns m", "Details,Values\nx,y", "Source:,lab\nx,y", "x,y\ncm,kg"])
def test_the_names_are_told_from_a_second_row_of_words(top):
    table = read(f"{top}\n{lines([[1, 2], [3, 5]], ',' if ',' in top else ' ')}")
    assert (table.columns, table.rows) == (["x", "y"], [[1, 2], [3, 5]])


@pytest.mark.parametrize("first", ["2024-01-01,inf", "ann,12x", "ann,about 2.5", "ann,NA"])
def test_a_damaged_first_sample_stays_a_sample(first):
    assert read(f"who,x\n{first}\nbob,3\ncy,4\n").rows[0] == first.split(",")


SHEETS = {
    "Empty": [],
    "About": [["Plants"], ["Author:", "the class"], ["Year:", 2024]],
    "Data": [
        [],
        [None, "Plants"],
        [None, "day", "size", "typed", "kind"],
        [None, date(2024, 1, 31), 1.234, "2,5", "是"],
        [None, date(2024, 2, 1), 1e-7, "3,5", "否"],
        [None, date(2024, 2, 2), "#DIV/0!", None, "是"],
    ],
    "More": [["x"], [1], [2]],
}


@pytest.mark.parametrize("write", [xlsx, ods])
def test_a_workbook_gives_its_first_sheet_with_data_and_others_on_request(api, write):
    def ask(query=""):
        return api.post(f"/api/table?{query}", content=write(SHEETS)).json()

    table = ask()
    assert (table["sheet"], table["sheets"]) == ("Data", list(SHEETS))
    assert (table["columns"], table["row_numbers"]) == (["day", "size", "typed", "kind"], [4, 5, 6])
    rows = [["2024-01-31", 1.234, 2.5, "是"], ["2024-02-01", 1e-7, 3.5, "否"], ["2024-02-02", "#DIV/0!", None, "是"]]
    assert table["rows"] == ask("decimal=comma")["rows"] == rows
    assert ask("sheet=More")["rows"] == [[1], [2]]
    assert "More" in ask("sheet=Mor")["detail"][0]["msg"]
    assert ask("sheet=Empty")["detail"][0]["msg"] == "Sheet “Empty”: The file has no rows of data."


def test_a_hidden_sheet_is_read_only_on_request():
    content = xlsx(SHEETS, hidden=["Data"])
    assert (read_table(content).sheet, len(read_table(content, sheet="Data").rows)) == ("More", 3)


def test_a_workbook_that_would_fill_the_memory_is_refused(monkeypatch):
    far = '<row r="1048576"><c r="XFD1048576"{}</row>'
    assert read_table(xlsx(SHEETS, more=far.format(' s="1"/>'))).sheet == "Data"
    with pytest.raises(InputError, match="column XFD and row 1048576"):
        read_table(xlsx(SHEETS, more=far.format("><v>1</v></c>")))
    monkeypatch.setattr(workbook, "MOST_UNPACKED", 2**20)
    with pytest.raises(InputError, match="larger than 1 MB"):
        read_table(xlsx(SHEETS, more=" " * 2**20))


def test_a_damaged_workbook_is_read_or_refused():
    with pytest.raises(InputError, match="neither a text file nor a workbook"):
        read_table(packed({"word/document.xml": "<document/>"}))
    chance, refused = random.Random(0), 0
    for _ in range(200):
        content = bytearray(chance.choice([xlsx, ods])(SHEETS))
        content[chance.randrange(4, len(content))] ^= 1 << chance.randrange(8)
        try:
            assert read_table(bytes(content)).rows
        except InputError:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize("what", ["bytes", "rows", "columns", "cells"])
def test_a_file_past_a_limit_is_refused(monkeypatch, what):
    monkeypatch.setitem(grid.MOST, what, 2)
    with pytest.raises(InputError, match=f"Too many {what} in the file: the limit is 2"):
        read(lines(MEASURED))
