"""Pasted blocks: every cell lands where it stood, or nothing is pasted and the reason is given."""

import random

import numpy as np
import pytest
from browser.driving import document, paste, run_in_model, visit
from playwright.sync_api import expect

SQUARE = [[1.5, -2], [3, 0.004]]
INTO_A_SQUARE = {
    **dict.fromkeys([
        "1.5\t-2\n3\t0.004\n",
        "1.5\t-2\t\t\r\n3\t0.004\t\t\r\n\t\t\t\r\n",
        "1,5;−2\r\n;\r\n3;0,004\r\n",
        "1.5,-2\n3,4e-3",
        "1.5, -2\n3, 0.004",
        "1.5，-2\n3，0.004",
        "1,5 -2\n3 0,004",
        "150%\t-200%\n300%\t0.4%",
        "1,500\t-2\n3\t0,004",
        "\n1.5 -2\n\n3 0.004\n",
        "Weights of layer 1\n\tx1\tx2\nh1\t1.5\t-2\n\nh2\t3\t0.004",
        "Weights of layer 1\n1.5 -2\n3 0.004",
        "# x y\n1.5 -2\n3 0.004",
        "\t1\t2\nh1\t1.5\t-2\nh2\t3\t0.004",
        "array([[ 1.5e+00, -2.0e+00],\n       [ 3.0e+00,  4.0e-03]], dtype=float32)",
        "tensor([[1.5, -2],\n  [3, 0.004]], device='cuda:0', grad_fn=<AddBackward0>)",
        "[[np.float64(1.5), np.float64(-2.0)], [3, 0.004]]",
        "Out[3]: \narray([[ 1.5  , -2.   ],\n       [ 3.   ,  0.004]])",
        "In [3]: W[0]\nOut[3]: array([[1.5, -2.], [3., 0.004]])\n\nIn [4]: ",
        ">>> layers[0].weight\nParameter containing:\ntensor([[1.5, -2],\n  [3, 0.004]], requires_grad=True)\n>>> ",
        ">>> W = np.array([[1.5, -2],\n...               [3, 0.004]])",
        ">>> array([[1.5, -2],\n  [3, 0.004]])",
        ">>> [[1.5, -2], [3, 0.004]]",
        "W = [1.5 -2; 3 0.004];",
        ">> W1\n\nW1 =\n\n    1.5000   -2.0000\n    3.0000    0.0040\n\n>> ",
        "W =\n\n   1.0e-03 *\n\n    1500   -2000\n    3000    4.0000\n",
        "   1.0e+03 *\n\n    0.0015   -0.0020\n    0.0030    0.000004\n",
        "W =\n\n  Column 1\n\n    1.5\n    3\n\n  Column 2\n\n   -2\n    0.004\n",
        "     0      1\n0  1.5 -2.000\n1  3.0  0.004",
        "Out[7]:\n     0      1\n0  1.5 -2.000\n1  3.0  0.004\n\n[2 rows x 2 columns]",
        "     a      b\n0  1.5 -2.000\n1  3.0  0.004",
        "\t0\t1\n0\t1.5\t-2\n1\t3\t0.004",
        ",0,1\n0,1.5,-2.0\n1,3.0,0.004",
        "     [,1]   [,2]\n[1,]  1.5 -2.000\n[2,]  3.0  0.004",
    ], SQUARE),
    "10%\t20%\n3\t4": [[0.1, 0.2], [3, 4]],
    "1,000\t2,000\n3.5\t4": [[1000, 2000], [3.5, 4]],
    "x1\tx2\n\n3\t4": [[3, 4]],
    "3 × 10^-2": [[0.03]],
    **dict.fromkeys([
        "#N/A\t#N/A\n3\t4", "1,000\t2,000\n3\t4", "nan nan\n3 4", "NA\t2\nNA\t4", "oops\toops\n3\t4", "a\t2\nb\t4",
        "#DIV/0!\t#REF!\n1\t2\n3\t4", "None,None\n1.5,2\n3,4", "-\t-\n3\t4", "1\tx\n3\t4", "[[1, nan]]", "(1)\t2\n3\t4",
        "100 200; 300 400", "NA\t1\t2\nNA\t3\t4", "h1\toops\t2\nh2\t3\t4",
    ], "paste.cell"),
    **dict.fromkeys(["1\t\t3\n4\t\t6", "1\t\n3\t4", "\t2\n\t4", "\t1\n1\t4", "\t3", "[1,,3]"], "paste.empty_cell"),
    **dict.fromkeys(["\t\n3\t4", "\n3\t4", "1\n\n3", ",\n3.5,4"], "paste.empty_row"),
    **dict.fromkeys(["np.array([[1, 2], [3, 4]]).T", "0.1 * [1 2]", "[1 2; 3 4]'", "-[1 2]"], "paste.expression"),
    **dict.fromkeys(["1,2\n3,4", "1,2"], "paste.comma"),
    **dict.fromkeys(["[[1 2 ... 9]\n [1 2 ... 9]]", "   0  ...  9\n0  1  ...  2"], "paste.shortened"),
    **dict.fromkeys(["[[1, 2], [3, 4", "[[[1], [2]], [[3], [4]]]"], "paste.brackets"),
    **dict.fromkeys(["1,000, 2,000", "0,5, 1,5", "3, 1,200.5"], "paste.comma"),
    "1\t2\n3": "paste.ragged",
    "\n\n": "paste.nothing",
}  # fmt: skip

INTO_TWO_BIASES = {
    "1,2": [[1, 2]],
    "1,0.5": [[1, 0.5]],
    "1, 2": [[1, 2]],
    "1,5 2,5": [[1.5, 2.5]],
    "1,05": [[1.05]],
    "0,5\n0,25": [[0.5], [0.25]],
    "1\u00a0234,5\n2": [[1234.5], [2]],
    "0    1.5\n1   -2.0\nName: b, dtype: float64": [[1.5], [-2]],
    "0,5": "paste.comma",
    "1,234": "paste.comma",
    "NA\n4": "paste.cell",
    "\n4": "paste.empty_row",
}


@pytest.mark.parametrize(("cases", "columns"), [(INTO_A_SQUARE, 2), (INTO_TWO_BIASES, 1)])
def test_pasted_blocks(page, cases, columns):
    visit(page)
    found = run_in_model(page, "paste", "parseMatrix", [[text, columns, 2] for text in cases])
    assert dict(zip(cases, found, strict=True)) == cases


def test_where_decimals_have_a_comma_two_numbers_are_not_assumed(new_page):
    page = new_page(locale="de-DE")
    visit(page)
    assert run_in_model(page, "paste", "parseMatrix", [["1,2", 1, 2], ["1,2", 3, 3]]) == ["paste.comma", [[1.2]]]


def test_a_block_goes_in_at_the_cursor_or_is_refused(page):
    visit(page)
    cases = [[[[0], [0]], [[1, 2]], 0, 0], [[[0, 0, 0]] * 2, [[1, 2]] * 3, 0, 0], [SQUARE, [[1, 2]], 0, 1]]
    assert run_in_model(page, "paste", "pastedInto", cases) == [[[1], [2]], "paste.transposed", "paste.too_large"]


def test_no_cell_moves_whichever_others_are_spoilt(page):
    generator = random.Random(5)
    spoilt = ["", "NA", "#N/A", "nan", "-", "?", "1,000", "null", "#VALUE!", "TRUE"]
    blocks = []
    for _ in range(2000):
        rows, columns, bad = generator.randint(1, 3), generator.randint(1, 3), generator.choice(spoilt)
        row, column = generator.randint(-1, rows), generator.randint(-1, columns)
        blocks.append(
            [[bad if i == row or j == column else f"{i + 2}{j}" for j in range(columns)] for i in range(rows)]
        )
    visit(page)
    texts = ["\n".join(map("\t".join, block)) for block in blocks]
    found = run_in_model(page, "paste", "parseMatrix", [[text, 4, 4] for text in texts])
    read = [(text, matrix) for text, matrix in zip(texts, found, strict=True) if not isinstance(matrix, str)]
    assert len(read) > 300
    for text, matrix in read:
        assert matrix == [[10 * (i + 2) + j for j in range(len(matrix[0]))] for i in range(len(matrix))], text


def test_what_numpy_prints_reads_back(page):
    generator = np.random.default_rng(2)
    arrays = [
        generator.normal(size=generator.integers(1, 20, 2)) * 10.0 ** generator.integers(-8, 8) for _ in range(30)
    ]
    visit(page)
    for show in (str, repr):
        found = run_in_model(page, "paste", "parseMatrix", [[show(array)] for array in arrays])
        for array, matrix in zip(arrays, found, strict=True):
            np.testing.assert_allclose(matrix, array, rtol=1e-4, atol=1e-8)


def test_noise_is_a_matrix_or_refused(page):
    generator = random.Random(3)
    texts = ["".join(generator.choices("012 ,,;\t\n\n[].-ex>", k=generator.randint(1, 20))) for _ in range(3000)]
    visit(page)
    for text, found in zip(
        texts, run_in_model(page, "paste", "parseMatrix", [[text, 2, 2] for text in texts]), strict=True
    ):
        assert isinstance(found, str) or (np.array(found).ndim == 2 and np.isfinite(found).all()), text


def test_a_paste_replaces_what_was_typed_before_it(page):
    visit(page, tab="weights")
    box = page.locator('.number-grid [data-address="0:b:0"]')
    for text, expected in (("1,2", [1, 2]), ("1,0.5", [1, 0.5])):
        box.click()
        page.keyboard.type("77")
        paste(page, "0:b:0", text)
        expect(box).to_have_value("1")
        box.blur()
        assert document(page)["layers"][0]["b"] == expected


def test_a_refused_block_leaves_the_samples_as_they_were(page):
    visit(page, "xor", tab="data")
    before = document(page)
    paste(page, ":inputs:0,0", "#N/A\t#N/A\n3\t4")
    expect(page.locator(".notice.error")).to_contain_text("Row 1, column 1: “#N/A” is not a number")
    assert document(page) == before
