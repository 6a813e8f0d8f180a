"""The page's own parsers: typed numbers, pasted matrices and links, on known cases and seeded noise."""

import math
import random

import numpy as np
import pytest
from browser.driving import document, settle, visit


@pytest.fixture
def run(page):
    """Calls a function of a module on each argument list. A refusal comes back as its message's key."""
    visit(page)

    def call(module, name, cases):
        return page.evaluate(
            """async ([module, name, cases]) => {
              const m = await import(`./static/js/model/${module}.js`);
              return cases.map((given) => {
                try { return m[name](...given); } catch (error) { if (!error.said) throw error; return error.said.key; }
              });
            }""",
            [module, name, cases],
        )

    return call


TYPED = {
    "-.5": -0.5, "−0.5": -0.5, " +2 ": 2, "0,5": 0.5, "0,125": 0.125, "1E-3": 0.001, "1e−3": 0.001,
    "-1/4": -0.25, "５。５": 5.5,
    "3.2×10^-4": 3.2e-4, "2×10⁻³": 0.002, "½": 0.5, "5.": 5,
    "1,000": "number.ambiguous", "": "number.empty", "1/0": "number.by_zero", "1e999": "number.too_large",
    "1e-999": "number.too_small",
    **dict.fromkeys(["1½", "2²", "1 2", "0x10", "1.2.3", "1,2,3", "--1"], "number.unreadable"),
    **dict.fromkeys(["1/2/3", "NaN", "Infinity", "5%"], "number.unreadable"),
}  # fmt: skip

SQUARE = [[1.5, -2], [3, 0.004]]
PASTED = {
    "1.5\t-2\n3\t0.004\n": SQUARE,
    "1,5;−2\r\n;\r\n3;0,004\r\n": SQUARE,
    "1.5,-2\n3,4e-3": SQUARE,
    "1.5, -2\n3, 0.004": SQUARE,
    "1,5 -2\n3 0,004": SQUARE,
    "Weights of layer 1\n\tx1\tx2\nh1\t1.5\t-2\n\nh2\t3\t0.004": SQUARE,
    "\t1\t2\nh1\t1.5\t-2\nh2\t3\t0.004": SQUARE,
    "array([[ 1.5e+00, -2.0e+00],\n       [ 3.0e+00,  4.0e-03]], dtype=float32)": SQUARE,
    "[[np.float64(1.5), np.float64(-2.0)], [3, 0.004]]": SQUARE,
    "[1.5 -2; 3 0.004]": SQUARE,
    "1,2\n3,4": "paste.comma",
    "[[1 2 ... 9]\n [1 2 ... 9]]": "paste.shortened",
    "[[1, 2], [3, 4": "paste.brackets",
    "[[[1], [2]], [[3], [4]]]": "paste.brackets",
    "1\t2\n3": "paste.ragged",
    "1\t\n3\t4": "paste.cell",
    "1\tx\n3\t4": "paste.cell",
    "1\toops\n3\t4": "paste.cell",
    "[[1, nan]]": "paste.cell",
    "\n\n": "paste.nothing",
}


def test_typed_numbers(run):
    assert dict(zip(TYPED, run("numbers", "parse", [[text] for text in TYPED]), strict=True)) == TYPED


def test_a_shown_number_reads_back_and_a_tiny_one_is_never_zero(run):
    generator = random.Random(1)
    values = [generator.uniform(-1, 1) * 10.0 ** generator.randint(-300, 300) for _ in range(300)] + [0.9996, 99999.5]
    for digits in (3, 15):
        shown = run("numbers", "format", [[value, digits] for value in values])
        assert run("numbers", "parse", [[text] for text in shown]) == pytest.approx(
            values, rel=5 * 10.0**-digits, abs=0
        )


def test_pasted_blocks(run):
    assert dict(zip(PASTED, run("paste", "parseMatrix", [[text, 2] for text in PASTED]), strict=True)) == PASTED
    assert run("paste", "parseMatrix", [["0,5\n0,25", 1]]) == [[[0.5], [0.25]]]
    placed = run(
        "paste",
        "pastedInto",
        [[[[0], [0]], [[1, 2]], 0, 0], [[[0, 0, 0]] * 2, [[1, 2]] * 3, 0, 0], [SQUARE, [[1, 2]], 0, 1]],
    )
    assert placed == [[[1], [2]], "paste.transposed", "paste.too_large"]


def test_what_numpy_prints_reads_back(run):
    generator = np.random.default_rng(2)
    arrays = [
        generator.normal(size=generator.integers(1, 20, 2)) * 10.0 ** generator.integers(-8, 8) for _ in range(30)
    ]
    for show in (str, repr):
        for array, found in zip(arrays, run("paste", "parseMatrix", [[show(array)] for array in arrays]), strict=True):
            np.testing.assert_allclose(found, array, rtol=1e-4, atol=1e-8)


def test_noise_is_read_as_python_reads_it_or_refused(run):
    generator = random.Random(3)
    texts = ["".join(generator.choices("0123456789..--+eE", k=generator.randint(1, 6))) for _ in range(3000)]
    for text, found in zip(texts, run("numbers", "parse", [[text] for text in texts]), strict=True):
        try:
            expected = float(text)
        except ValueError:
            expected = None
        assert found == expected or (isinstance(found, str) and expected in (None, 0, math.inf, -math.inf)), text
    blocks = ["".join(generator.choices("012 ,,;\t\n\n[].-ex", k=generator.randint(1, 20))) for _ in range(3000)]
    for text, found in zip(blocks, run("paste", "parseMatrix", [[text] for text in blocks]), strict=True):
        assert isinstance(found, str) or (np.array(found).ndim == 2 and np.isfinite(found).all()), text


def test_any_view_in_a_link_leaves_the_page_working(page):
    visit(page, "tanh_rnn")
    before = document(page)
    fields = page.evaluate("async () => Object.keys((await import('./static/js/state/address-bar.js')).writeView())")
    values = ["", "true", "-1", "1", "999999", "1e9", "NaN", "3,9", "1,1", "0,2", "__proto__", "<b>"]
    values += ["0:constructor:0", "9:W:0,0", "0:W:0,0:grad:9,9", "1:W:0,0:grad:1,2", ":loss::grad"]
    values += ["0:h0:0,1:updated", "0:loss:", ":z:0,0,0"]
    generator = random.Random(4)
    for _ in range(40):
        view = {field: generator.choice(values) for field in fields if generator.random() < 0.5}
        page.evaluate("(view) => { location.hash = new URLSearchParams(view); }", view)
        settle(page)
    assert document(page) == before
