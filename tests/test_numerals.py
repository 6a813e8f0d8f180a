"""Python's number parser, on the spellings that the page's is tested on too."""

import json
import math
import random
from pathlib import Path

import pytest

from backpath.check.typed import readings
from backpath.document.numerals import read_numeral, readings_of

SPELLINGS = json.loads((Path(__file__).parent / "spellings.json").read_text(encoding="utf-8"))


def spelled(*kinds):
    return [(text, value) for kind in kinds for value, texts in SPELLINGS[kind] for text in texts]


def typed(text):
    return sorted(reading.value for reading in readings(text))


@pytest.mark.parametrize(("text", "value"), spelled("numbers"))
def test_a_number_is_the_same_typed_and_in_a_table(text, value):
    assert typed(text) == [value]
    assert next(reading for reading in readings_of(text) if reading is not None) == value


@pytest.mark.parametrize(("text", "value"), spelled("typed_only"))
def test_a_table_takes_no_fraction_or_formula_for_a_number(text, value):
    assert (typed(text), readings_of(text)) == ([value], (None, None))


@pytest.mark.parametrize(("text", "value"), spelled("cells_only"))
def test_a_ledgers_minus_counts_in_a_table_alone(text, value):
    assert (typed(text), read_numeral(text, "point")) == ([], value)


@pytest.mark.parametrize(("text", "values"), spelled("ambiguous"))
def test_a_comma_before_three_digits_has_two_readings(text, values):
    assert typed(text) == sorted(readings_of(text)) == values


@pytest.mark.parametrize("text", SPELLINGS["not_finite"])
def test_only_an_answer_may_be_infinite(text):
    assert ([math.isfinite(value) for value in typed(text)], readings_of(text)) == ([False], (None, None))


@pytest.mark.parametrize("text", SPELLINGS["unreadable"])
def test_what_is_no_number(text):
    assert (typed(text), readings_of(text)) == ([], (None, None))


def test_the_short_way_through_a_table_agrees_with_the_long():
    generator = random.Random(0)
    for _ in range(5000):
        text = "".join(generator.choices("00112345..-+e", k=generator.randint(1, 8)))
        assert readings_of(text) == (read_numeral(text, "point"), read_numeral(text, "comma")), text
