"""The page's own parsers: typed numbers and links, on known cases and seeded noise."""

import math
import random
from functools import partial

import pytest
from browser.driving import document, run_in_model, settle, visit
from test_numerals import SPELLINGS, spelled, typed


@pytest.fixture
def run(page):
    visit(page)
    return partial(run_in_model, page)


def test_the_spellings_that_python_reads(run):
    expected = dict(spelled("numbers", "typed_only"))
    expected |= dict.fromkeys(SPELLINGS["unreadable"] + ["3.5-"], "number.unreadable")
    expected |= dict.fromkeys([*dict(spelled("ambiguous")), "(3.5)", "($3.50)"], "number.ambiguous")
    expected |= dict.fromkeys(SPELLINGS["not_finite"], "number.not_finite")
    expected |= {"": "number.empty", "1/0": "number.by_zero", "1e-999": "number.too_small"}
    expected |= dict.fromkeys(["1e999", "10²³⁴⁵"], "number.too_large")
    assert dict(zip(expected, run("numerals", "parse", [[text] for text in expected]), strict=True)) == expected


def test_the_page_and_python_agree_on_noise(run):
    generator = random.Random(6)
    pieces = [*"0112359..,,' -−+e/()%$²½=", "000", "×10^", "10"]
    texts = ["".join(generator.choices(pieces, k=generator.randint(1, 6))) for _ in range(20_000)]
    found = run("numerals", "parse", [[text] for text in texts])
    assert sum(not isinstance(value, str) for value in found) > 2000
    for text, value in zip(texts, found, strict=True):
        if value == "number.ambiguous":
            assert len(typed(text)) > 1 or "(" in text, text
        else:
            assert typed(text) == pytest.approx([] if isinstance(value, str) else [value], rel=1e-15, abs=0), text


def test_a_shown_number_reads_back_and_a_tiny_one_is_never_zero(run):
    generator = random.Random(1)
    values = [generator.uniform(-1, 1) * 10.0 ** generator.randint(-300, 300) for _ in range(300)] + [0.9996, 99999.5]
    for digits in (3, 15):
        shown = run("numbers", "format", [[value, digits] for value in values])
        assert run("numerals", "parse", [[text] for text in shown]) == pytest.approx(
            values, rel=5 * 10.0**-digits, abs=0
        )


def test_noise_is_read_as_python_reads_it_or_refused(run):
    generator = random.Random(3)
    texts = ["".join(generator.choices("0123456789..--+eE", k=generator.randint(1, 6))) for _ in range(3000)]
    for text, found in zip(texts, run("numerals", "parse", [[text] for text in texts]), strict=True):
        try:
            expected = float(text)
        except ValueError:
            expected = None
        assert found == expected or (isinstance(found, str) and expected in (None, 0, math.inf, -math.inf)), text


def test_any_view_in_a_link_leaves_the_page_working(page):
    visit(page, "tanh_rnn")
    before = document(page)
    fields = page.evaluate("async () => Object.keys((await backpathModule('state/address-bar')).writeView())")
    values = ["", "true", "-1", "1", "999999", "1e9", "NaN", "3,9", "1,1", "0,2", "__proto__", "<b>"]
    values += ["0:constructor:0", "9:W:0,0", "0:W:0,0:grad:9,9", "1:W:0,0:grad:1,2", ":loss::grad"]
    values += ["0:h0:0,1:updated", "0:loss:", ":z:0,0,0"]
    generator = random.Random(4)
    for _ in range(40):
        view = {field: generator.choice(values) for field in fields if generator.random() < 0.5}
        page.evaluate("(view) => { location.hash = new URLSearchParams(view); }", view)
        settle(page)
    assert document(page) == before
