"""The built-in data sets, and tables as spreadsheets save them."""

import random

import numpy as np
import pytest

import backpath
from backpath.data.columns import from_table
from backpath.data.recipes import dataset
from backpath.data.sets import DATA_SETS
from backpath.data.table import read_table
from backpath.document.numerals import read_numeral


@pytest.mark.parametrize("name", DATA_SETS)
def test_a_set_is_seeded_split_and_fits_its_last_layer(api, name):
    drawn = api.post("/api/dataset", {"set": name, "size": 20, "test_share": 0.25}).json()
    assert (len(drawn["inputs"]), len(drawn["test"]["inputs"])) == (15, 5)
    recipe = {key: value for key, value in drawn["data"].items() if key not in ("vocabulary", "classes")}
    assert api.post("/api/dataset", recipe).json() == drawn
    assert name == "text" or dataset(name, size=20, test_share=0.25, seed=1).inputs != drawn["inputs"]
    layers = [{"type": "rnn" if drawn.pop("recurrent") else "dense", "units": 2}, drawn.pop("last_layer")]
    first = {
        "shapes": [{"type": "flatten"}],
        "reverse": [{"type": "embedding", "num_embeddings": 5, "embedding_dim": 2}],
    }
    assert backpath.trace(backpath.load(drawn | {"layers": first.get(name, []) + layers})).loss > 0


def test_the_targets_are_what_each_task_says():
    def clean(name, **settings):
        drawn = dataset(name, test_share=0, **settings)
        return zip(drawn.inputs, drawn.targets, strict=True)

    assert all(y == [x1 * x2 < 0] for (x1, x2), y in clean("xor", noise=0))
    assert all(y == [np.hypot(*x) < 1.1] for x, y in clean("circles", noise=0))
    assert all(y == [None] * 3 + [[bit > 0] for (bit,) in x[:-3]] for x, y in clean("echo", delay=3))
    assert all([row.index(1) for row in y] == x[::-1] for x, y in clean("reverse"))
    lit = {(y.index(1), sum(map(sum, x[0]))) for x, y in clean("shapes", noise=0)}
    assert lit == {(0, 8), (0, 16), (1, 5), (1, 9), (2, 5), (2, 9)}
    assert all(y[t] == [sum(bit for (bit,) in x[: t + 1]) % 2] for x, y in clean("parity") for t in range(len(x)))
    assert all(x[1:] == y[:-1] for x, y in clean("sine"))
    text = dataset("text", text="héllo", steps=3)
    spelled = ["".join(text.data["vocabulary"][row.index(1)] for row in s) for s in text.inputs + text.targets]
    assert spelled == ["hél", "éll", "éll", "llo"]
    for (x1, x2, *extra), _ in clean("moons", features=["sin_x2", "product", "x1_squared"]):
        assert extra == pytest.approx([x1 * x1, x1 * x2, np.sin(np.pi * x2)], abs=1e-4)


@pytest.mark.parametrize("share", [0.1, 0.3, 0.9])
@pytest.mark.parametrize(("length", "steps", "size"), [(200, 20, 40), (200, 20, 1000), (30, 20, 40), (21, 20, 5)])
def test_no_character_of_a_text_is_both_trained_and_tested_on(length, steps, size, share):
    # The characters all differ and are in order, so a one-hot row says where in the text it is.
    recipe = {"text": "".join(chr(0x4E00 + at) for at in range(length)), "steps": steps, "size": size}
    drawn = dataset("text", test_share=share, **recipe)
    trained = np.argmax(drawn.inputs + drawn.targets, -1)
    windows = min(size, length - steps)
    assert trained.shape == (2 * max(1, windows - round(windows * share)), steps)
    if drawn.test:
        tested = np.argmax(drawn.test["inputs"] + drawn.test["targets"], -1)
        assert (trained.min(), trained.max() < tested.min(), tested.max()) == (0, True, length - 1)
    assert drawn.test or windows * share < 2
    layers = [{"type": "rnn", "units": 2}, drawn.last_layer]
    opened = backpath.dump(backpath.load({"layers": layers, "data": {"set": "text", "test_share": share} | recipe}))
    assert (opened["inputs"], opened.get("test")) == (drawn.inputs, drawn.test)


def test_a_saved_text_set_keeps_its_own_windows():
    windows = np.eye(3)[[[0, 1], [1, 2]]].tolist()
    saved = {"inputs": windows[:1], "targets": windows[1:], "test": {"inputs": windows[1:], "targets": windows[:1]}}
    data = {"set": "text", "text": "abcb", "steps": 2, "test_share": 0.5}
    opened = backpath.dump(backpath.load(saved | {"layers": [{"type": "rnn", "units": 3}], "data": data}))
    assert {key: opened[key] for key in saved} == saved


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ({"set": "circle"}, "circles"),
        ({}, "“set” is missing"),
        ({"set": "curve", "features": ["product"]}, "curve has no “features”"),
        ({"set": "echo", "delay": 12}, "longer than the delay"),
        ({"set": "text", "text": "hi"}, "2 characters"),
        ({"set": "sine", "size": 20_000, "steps": 2000}, "Too many numbers"),
    ],
)
def test_a_bad_recipe_is_refused(api, recipe, words):
    assert words in api.post("/api/dataset", recipe).json()["detail"][0]["msg"]


CLEAN = "身高,weight,kind\n1.5,-20,猫\n2.25,1300.5,狗\n-0.125,7,猫\n"
ROWS = [[1.5, -20, "猫"], [2.25, 1300.5, "狗"], [-0.125, 7, "猫"]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN.encode(),
    "decimal commas": SEMICOLONS.encode(),
    "grouped digits": SEMICOLONS.replace("1300", "1.300").encode(),
    "quoted grouped digits": CLEAN.replace("1300.5", '"1,300.5"').encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t").encode(),
    "BOM": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "GBK": CLEAN.encode("gbk"),
    "old Mac lines": CLEAN.replace("\n", "\r").encode(),
    "title": ("Pets, measured in 2024\n\n" + CLEAN).encode(),
    "padded title and notes": ("Pets;;\nYear;2024;\n;;\n" + SEMICOLONS).encode(),
    "empty rows": (CLEAN.replace("\n2.25", "\n\n,,\n2.25") + "\n\n").encode(),
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()).encode(),
    "Unicode minus": SEMICOLONS.replace("-", "−").encode(),
    "named delimiter": ("sep=;\n" + SEMICOLONS).encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_reads_the_same_however_it_was_saved(api, content):
    answer = api.post("/api/table", content=content).json()
    assert (answer["columns"], answer["rows"]) == (["身高", "weight", "kind"], ROWS)


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        (b"1,2\n3,4\n", ["A", "B"], [[1, 2], [3, 4]]),
        (b"1,5;2\n3;4,5", ["A", "B"], [[1.5, 2], [3, 4.5]]),
        (b"Title\n\n1,2\n3,4\n", ["A", "B"], [[1, 2], [3, 4]]),
        (b"5,,\n1,2,3\n3,4,5\n", ["A", "B", "C"], [[5, None, None], [1, 2, 3], [3, 4, 5]]),
        (b"1,oops,a\n3,4,b\n5,6,c\n", ["A", "B", "C"], [[1, "oops", "a"], [3, 4, "b"], [5, 6, "c"]]),
        (b"x,y\nn/a,?\n1,2\n3,4\n", ["x", "y"], [["n/a", "?"], [1, 2], [3, 4]]),
        (b"x\n1,5\n2\n", ["x"], [[1.5], [2]]),
        (b"x\n1.5\n", ["x"], [[1.5]]),
        (b"x;y\n1,234;2,345\n", ["x", "y"], [[1.234, 2.345]]),
        (b",x,x\n0,1,2\n", ["A", "x", "x (2)"], [[0, 1, 2]]),
        (b"x,y,\n1,2,\n3,4,note\n", ["x", "y", "C"], [[1, 2, None], [3, 4, "note"]]),
        (b"sky,play\nsun,yes\nrain,no\n", ["sky", "play"], [["sun", "yes"], ["rain", "no"]]),
        ("x,y,c\n1,2,猫\n3,4,狗\n".encode("gbk"), ["x", "y", "c"], [[1, 2, "猫"], [3, 4, "狗"]]),
        ("Größe;y\n1;2\n".encode("cp1252"), ["Größe", "y"], [[1, 2]]),
    ],
)
def test_headers_and_cells(content, columns, rows):
    table = read_table(content)
    assert (table.columns, table.rows) == (columns, rows)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16", "utf-16-le", "cp1252"])
def test_a_few_names_decide_the_encoding_of_a_long_table(encoding):
    name = "Größe" if encoding == "cp1252" else "性别长度"
    rows = "".join(f"{n / 7:.3f},{('setosa', 'virginica')[n % 2]}\n" for n in range(2000))
    assert read_table(f"{name},label\n{rows}".encode(encoding)).columns == [name, "label"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *{"1e-3": 0.001, ".5": 0.5, "+2.": 2, "12.5%": 0.125, "($1,200)": -1200, "3.5-": -3.5}.items(),
        *{"１２．５": 12.5, "1'234.5": 1234.5, "1\u202f234": 1234}.items(),
        *((text, None) for text in ("", ".", "1e999", "nan", "1_0", "1,23", "2²", "--1", "2024-01", "1.2.3", "(1")),
    ],
)
def test_numerals(text, value):
    assert read_numeral(text, "point") == value


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "no rows"),
        (b"x,y\n", "no rows"),
        (b"PK\x03\x04\x14\x00\x06\x00" + bytes(range(256)), "save it as CSV"),
        (b"x,y\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells"),
        (b'x,y\n1,2\n3,"4\n5,6\n', "Row 3"),
        (b"x\ty\n1,234\t5\n", "Row 2, column “x”: the comma in “1,234”"),
    ],
)
def test_what_cannot_be_read_is_named(api, content, words):
    answer = api.post("/api/table", content=content)
    assert answer.status_code == 422
    assert words in answer.json()["detail"][0]["msg"]


def test_options_settle_what_is_ambiguous(api):
    def rows(query, content=b"x\ty\n1,234\t5\n"):
        return api.post(f"/api/table?{query}", content=content).json()["rows"]

    assert (rows("decimal=comma"), rows("decimal=point")) == ([[1.234, 5]], [[1234, 5]])
    assert rows("header=true", b"2019,2020\n1,2\n") == [[1, 2]]
    assert rows("header=false", b"a,b\nc,d\n") == [["a", "b"], ["c", "d"]]
    assert rows("delimiter=space&encoding=cp1251", "x  y\n1  да\n".encode("cp1251")) == [[1, "да"]]


def test_damaged_files_are_read_or_refused_but_never_crash(api):
    chance = random.Random(0)
    pieces = [bytes([byte]) for byte in b',;\t|"\n\r\x00\\.-e \xff\xfe1'] + [b"", b"\n\n", b"1e999"]
    read = 0
    for _ in range(300):
        content = bytearray(chance.choice(list(SAVED.values())))
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.choice([0, 1, 1, 20])] = chance.choice(pieces)
        answer = api.post("/api/table" + chance.choice(["", "", "?header=true"]), content=bytes(content))
        assert answer.status_code in (200, 422), content
        if answer.status_code == 200:
            table = answer.json()
            assert {len(row) for row in table["rows"]} == {len(table["columns"])}
            body = {"table": table, "inputs": table["columns"][:1], "targets": table["columns"][-1:]}
            body |= {"standardise": True, "steps": chance.choice([None, 1]), "skip_incomplete": chance.random() < 0.5}
            assert api.post("/api/table/dataset", body).status_code in (200, 422), content
            read += 1
    assert read > 100


FLOWERS = b"Flowers\n\nlength,soil,kind,note\n1,wet,rose,\n2,dry,Lily,x\n\n3,wet,iris,\n6,dry,ROSE,\n3,dry,rose,\n"


def test_labels_become_classes_and_columns_are_standardised():
    made = from_table(read_table(FLOWERS), inputs=["length", "soil"], targets=["kind"], standardise=True, test_share=0)
    assert made.data["classes"] == ["Lily", "iris", "rose"]
    assert made.data["input_names"] == ["length", "soil = wet"]
    np.testing.assert_allclose(made.inputs, np.c_[np.array([-2, -1, 0, 3, 0]) / 2.8**0.5, [1, 0, 1, 0, 0]], atol=1e-9)
    assert np.argmax(made.targets, 1).tolist() == [2, 0, 1, 2, 2]
    assert (made.loss, made.reduction, made.last_layer["activation"]) == ("cross_entropy", "mean", "softmax")


@pytest.mark.parametrize(("cell", "words"), [(b"", "the cell is empty"), (b"3 cm", "“3 cm”"), (b"NA", "“NA”")])
def test_a_bad_cell_in_a_chosen_column_is_reported_by_row_and_column(cell, words):
    table = read_table(FLOWERS.replace(b"3,wet", cell + b",wet"))
    with pytest.raises(backpath.InputError, match=f"Row 7, column “length”: {words}"):
        from_table(table, inputs=["length"], targets=["soil"])
    assert len(from_table(table, inputs=["kind"], targets=["soil"], test_share=0).inputs) == 5
    kept = from_table(table, inputs=["length"], targets=["soil"], test_share=0, skip_incomplete=True)
    assert kept.inputs == [[1], [2], [6], [3]]


def test_a_series_is_cut_into_sequences_and_scaled_without_its_test_set():
    table = read_table(("t\n" + "\n".join(map(str, range(12)))).encode())
    made = from_table(table, inputs=["t"], targets=["t"], steps=3, ahead=2, test_share=0.3)
    assert made.inputs == [[[1], [2], [3]], [[4], [5], [6]]]
    assert made.test == {"inputs": [[[7], [8], [9]]], "targets": [[[9], [10], [11]]]}
    scaled = from_table(table, inputs=["t"], targets=["t"], steps=3, ahead=2, test_share=0.3, standardise=True)
    assert scaled.data["scaling"][0]["mean"] == 4


@pytest.mark.parametrize(
    ("ending", "skipped"),
    [
        ("Total,6,60", ["Total 6 60"]),
        ("合计,6,60\n平均,2,20", ["合计 6 60", "平均 2 20"]),
        ("average,5,1", []),
        ("d,6,60", []),
    ],
)
def test_a_row_of_totals_is_set_aside_and_named(ending, skipped):
    table = backpath.read_table(f"name,x,y\na,1,10\nb,2,20\nc,3,30\n{ending}\n".encode())
    assert (table.skipped, len(table.rows), len(table.row_numbers)) == (skipped, *[3 if skipped else 4] * 2)
