"""A table's columns as samples: labels, the first guess, and more rows than a data set has room for."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from backpath import InputError, from_table, read_table


def beside_numbers(cells):
    return read_table(("x,c\n" + "".join(f"{at}.5,{cell}\n" for at, cell in enumerate(cells.split(" ")))).encode())


def classes(cells, **options):
    return from_table(beside_numbers(cells), inputs=["x"], targets=["c"], test_share=0, **options)


@pytest.mark.parametrize(
    ("cells", "named"),
    [
        ("+ - - +", ["+", "-"]),
        ("- + ++ -", ["+", "++", "-"]),
        ("2 3 5more 2 3 5more", ["2", "3", "5more"]),
        ("5more 2 2 3 4 5more 3", ["2", "3", "4", "5more"]),
        ("0 0 1 3+ 1 3+ 0", ["0", "1", "3+"]),
        ("none soft hard none", ["hard", "none", "soft"]),
    ],
)
def test_labels_that_look_like_numbers_or_gaps(cells, named):
    made = classes(cells)
    codes = np.argmax(made.targets, 1) if len(named) > 2 else np.ravel(made.targets).astype(int)
    assert (made.data["classes"], [named[code] for code in codes]) == (named, cells.split())
    table = beside_numbers(cells)
    assert table.guess["targets"] == ["c"]
    assert from_table(table, inputs=["c"], targets=["x"]).data["input_names"][-1] == f"c = {named[-1]}"


@pytest.mark.parametrize("as_classes", [False, True])
@pytest.mark.parametrize("cells", ["2 3 3x 2 3", "2 3 NA 2 3 NA", "2 3 - 2 3 -", "2 3 #REF! 2 3 #REF!"])
def test_a_typo_or_a_gap_among_numbers_is_refused(cells, as_classes):
    with pytest.raises(InputError, match=f"Row 4, column “c”: “{cells.split()[2]}” cannot be read"):
        classes(cells, classes=as_classes)


@pytest.mark.parametrize("cells", ["1.5 2.7 err 3.1 err 4.4", "2 3 missing 2 3 missing"])
def test_a_recurring_word_does_not_make_labels_of_measurements(cells):
    with pytest.raises(InputError, match=r"Row 4, column “c”: .* cannot be read"):
        classes(cells)


@pytest.mark.parametrize("cells", ["EU AS NA EU NA", "yes no - yes no", "yes no 1 yes no", "2 3 5moer 5more 2 3 5more"])
def test_a_doubtful_label_is_asked_about_and_can_be_taken_or_left(cells):
    odd = cells.split()[2]
    with pytest.raises(InputError, match=f"Row 4, column “c”: “{odd}” is ambiguous.*“labels”"):
        classes(cells)
    assert sorted(classes(cells, labels=["c"]).data["classes"]) == sorted(set(cells.split()))
    assert sorted(classes(cells, skip_incomplete=True).data["classes"]) == sorted(set(cells.split()) - {odd})


def test_an_empty_cell_is_never_a_label():
    with pytest.raises(InputError, match="Row 3, column “c”: the cell is empty"):
        classes("EU  NA EU", labels=["c"])
    with pytest.raises(InputError, match="“C”"):
        classes("EU NA", labels=["C"])


COLUMNS = {
    "size": lambda at: at * 37 % 23 / 4,
    "rooms": lambda at: at * 7 % 4,
    "year": lambda at: 1990 + at * 7 % 19,
    "kind": lambda at: "ab"[at % 2],
    "label": lambda at: at % 3,
    "x": lambda at: at,
    "y": lambda at: at * 13 % 17 / 2,
    "humid": lambda at: 40 + at * 11 % 23,
    "": lambda at: at,
    "row": lambda at: at + 1,
    "PassengerId": lambda at: 900 + at * 17 % 101,
    "user_id": lambda at: at // 2,
    "学号": lambda at: 2024000 + 3 * at,
    "when": lambda at: f"2024-01-0{1 + at % 3}",
    "sold": lambda at: f"{1 + at % 2} Jan 2024",
    "stamp": lambda at: 20240101 + at,
    "Date": lambda at: 45292 + 7 * at,
    "Year": lambda at: 2000 + at,
    "name": lambda at: f"plant {at}",
    "remark": lambda at: "" if at % 7 else "late",
    "lab": lambda at: "north",
}


@pytest.mark.parametrize("count", [8, 30])
@pytest.mark.parametrize(
    ("names", "inputs", "target"),
    [
        (",size,rooms,kind", "size,rooms", "kind"),
        ("row,name,year,humid,size,remark,lab", "year,humid", "size"),
        ("PassengerId,user_id,学号,size,kind", "size", "kind"),
        ("when,sold,stamp,Date,size,kind", "size", "kind"),
        ("label,size,rooms", "size,rooms", "label"),
        ("x,y", "x", "y"),
        ("x,y,kind", "x,y", "kind"),
        ("Year,size", "size", "size"),
        ("PassengerId,size", "size", "size"),
        ("size,when", "size", "size"),
    ],
)
def test_an_id_or_a_date_is_no_input(names, inputs, target, count):
    rows = "".join(",".join(str(COLUMNS[name](at)) for name in names.split(",")) + "\n" for at in range(count))
    table = read_table(f"{names}\n{rows}".encode())
    guess = table.guess
    assert (guess["inputs"], guess["targets"], guess["classes"]) == (inputs.split(","), [target], target == "label")
    assert from_table(table, **guess).recurrent == (inputs == target)


def numbered(rows, columns):
    """The first cell of each row is its place."""
    tail = "".join(f",{column % 7}" for column in range(columns - 2))
    return "".join(f"{row}{tail},{row % 3}.5\n" for row in range(rows)).encode()


def test_more_rows_than_samples_are_read_and_a_seeded_sample_is_offered(api):
    table = api.post("/api/table", content=numbered(54_000, 10)).json()
    assert (len(table["rows"]), table["rows"][-1]) == (54_000, [53_999, 0, 1, 2, 3, 4, 5, 6, 0, 2.5])
    options = {"inputs": ["A"], "targets": ["J"]}
    refusal = api.post("/api/table/dataset", {"table": table} | options).json()["detail"][0]
    assert (refusal["loc"][-1], refusal["message"]["args"]["sample"]) == ("sample", 25_000)
    made = from_table(table, sample=25_000, **options)
    drawn = np.ravel(made.inputs + made.test["inputs"])
    assert (len(made.inputs), len(set(drawn))) == (20_000, 25_000)
    assert np.ravel(made.targets + made.test["targets"]).tolist() == (drawn % 3 + 0.5).tolist()
    assert [np.mean(made.inputs), np.mean(made.test["inputs"])] == pytest.approx([27_000] * 2, rel=0.03)
    again, same, other = (from_table(table, sample=50, seed=seed, **options).inputs for seed in (0, 0, 1))
    assert again == same != other


def test_a_long_series_is_sampled_from_its_end():
    table = read_table(b"v\nNA\n" + b"".join(b"%d\n" % value for value in range(21_000)))
    options = {"inputs": ["v"], "targets": ["v"], "steps": 1, "test_share": 0}
    with pytest.raises(InputError, match=r"room for 20,001\. Take its last rows"):
        from_table(table, sample=21_000, **options)
    assert from_table(table, sample=3, **options).targets == [[[20_998]], [[20_999]]]


DAY = timedelta(days=1)


@pytest.mark.parametrize(
    ("title", "form", "gap"),
    [
        ("Date", "%Y-%m-%d", DAY),
        ("when", "%m/%d/%Y", DAY),
        ("when", "%d.%m.%y", 3 * DAY),
        ("when", '"%b %d, %Y"', DAY),
        ("when", "%d %B %Y", 7 * DAY),
        ("when", "%b-%y", 31 * DAY),
        ("when", "%m/%Y", 31 * DAY),
        ("日期", "%Y年%m月%d日", DAY),
        ("when", "%Y%m%d", DAY),
        ("Year", "%Y", 365.25 * DAY),
        ("when", "%m/%d/%Y %I:%M %p", DAY / 12),
        ("when", "%H:%M:%S", DAY / 1000),
        ("timestamp", "%Y-%m-%dT%H:%M:%SZ", DAY / 5),
    ],
)
def test_a_series_saved_newest_first_gives_the_same_samples(title, form, gap):
    lines = [f"{datetime(2023, 12, 20, 9) + at * gap:{form}},{at % 7 + at / 4}" for at in range(30)]
    for options in ({"steps": 4}, {"steps": 3, "sample": 10, "standardise": True}):
        tables = (read_table("\n".join([f"{title},v", *rows]).encode()) for rows in (lines, lines[::-1]))
        forward, backward = (from_table(table, **table.guess | options) for table in tables)
        assert vars(backward) == vars(forward) | {"newest_first": True} != vars(forward)


@pytest.mark.parametrize("dates", ["2024-01-03 2024-01-01 2024-01-02", "2024-01-01 2024-01-01 2024-01-01", "c b a"])
def test_dates_in_no_order_leave_the_rows_in_theirs(dates):
    table = read_table(("date,v\n" + "".join(f"{date},{at}.5\n" for at, date in enumerate(dates.split()))).encode())
    assert from_table(table, inputs=["v"], targets=["v"], steps=2, test_share=0).inputs == [[[0.5], [1.5]]]


def test_a_thousand_small_images_are_read_whole():
    table = read_table(numbered(1000, 785))
    made = from_table(table, inputs=table.columns[:-1], targets=table.columns[-1:], test_share=0)
    assert (np.shape(made.inputs), made.inputs[999][:3], made.targets[998]) == ((1000, 784), [999, 0, 1], [2.5])
