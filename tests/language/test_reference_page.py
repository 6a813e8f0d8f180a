"""The examples in docs/language.md run, and it lists every function and limit."""

import doctest
import re
from pathlib import Path

from backpath.engine.language.functions import FUNCTIONS
from backpath.engine.language.mistakes import LIMITS

PATH = Path(__file__).parents[2] / "docs" / "language.md"
PAGE = PATH.read_text("utf-8")


def test_the_python_examples_print_what_the_page_says():
    failed, attempted = doctest.testfile(str(PATH), module_relative=False, encoding="utf-8")
    assert failed == 0 < attempted


def test_every_function_and_limit_is_listed():
    in_code = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", PAGE))))
    assert set(FUNCTIONS) - in_code == set()
    assert sorted(re.findall(r"\| ([\d,]+) \|$", PAGE, re.MULTILINE)) == sorted(f"{most:,}" for most in LIMITS.values())
