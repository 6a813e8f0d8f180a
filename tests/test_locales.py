"""Both languages say everything, and the code asks only for what they have."""

import ast
import json
import re
from collections import Counter
from pathlib import Path

import pytest

from backpath.messages import LANGUAGES, message, say, strings

ROOT = Path(__file__).parent.parent
LOCALES = ROOT / "static" / "locales"
ENGLISH = strings("en")
AREAS = {key.split(".")[0] for key in ENGLISH}


def placeholders(text):
    return set(re.findall(r"\{(\w+)\}", text))


def arguments(text):
    """With those that only choose between a singular and a plural, which a language may not have."""
    return set(re.findall(r"\{(\w+)[|}]", text))


def exists(key):
    """A * stands for a part that is filled in at run time; some key must then fit."""
    if "*" not in key:
        return key in ENGLISH
    pattern = re.compile(".*".join(map(re.escape, key.split("*"))))
    return any(map(pattern.fullmatch, ENGLISH))


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_translation_has_the_same_keys_and_placeholders(language):
    translated = strings(language)
    assert translated.keys() ^ ENGLISH.keys() == set()
    assert [key for key, text in translated.items() if placeholders(ENGLISH[key]) - placeholders(text)] == []
    assert [key for key, text in translated.items() if arguments(text) - arguments(ENGLISH[key])] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_key_is_given_twice(language):
    files = (json.loads(path.read_bytes(), object_pairs_hook=list) for path in (LOCALES / language).glob("*.json"))
    counts = Counter(key for pairs in files for key, _ in pairs)
    assert [key for key, count in counts.items() if count > 1] == []


def keys_in(node):
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return [node.value]
    if isinstance(node, ast.JoinedStr):
        return ["".join(part.value if isinstance(part, ast.Constant) else "*" for part in node.values)]
    return keys_in(node.body) + keys_in(node.orelse) if isinstance(node, ast.IfExp) else []


def python_messages():
    """Each key that is written in a call, with the call's keyword arguments."""
    for path in (ROOT / "app").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_bytes())):
            at = {"message": 0, "InputError": 1}.get(getattr(getattr(call, "func", None), "id", None))
            if at is not None and len(call.args) > at:
                given = {keyword.arg for keyword in call.keywords}
                for key in keys_in(call.args[at]):
                    yield f"{path.name}:{call.lineno}", key, given


def test_python_asks_for_keys_that_exist_and_fills_them_in():
    used = list(python_messages())
    assert len(used) > 50
    assert [(where, key) for where, key, _ in used if not exists(key)] == []
    plain = [(where, key, given) for where, key, given in used if "*" not in key and None not in given]
    assert [(where, key) for where, key, given in plain if arguments(ENGLISH[key]) - given] == []


def test_the_page_asks_for_keys_that_exist():
    used = set()
    for path in (ROOT / "static" / "js").rglob("*.js"):
        for call in re.finditer(r'(?:\bt\(|\bkey: )\s*(?:[^"`(),]*\? )?(?=["`])', text := path.read_text("utf-8")):
            literal = r'("[\w.-]+"|`(?:[\w.-]|\$\{[^{}]*\})+`)'
            found = re.match(rf"{literal}(?:\s*:\s*{literal})?", text[call.end() :])
            for key in filter(None, found.groups() if found else ()):
                key = re.sub(r"\$\{[^{}]*\}", "*", key[1:-1])
                if call[0].startswith("t(") or ("." in key and key.split(".")[0] in AREAS):
                    used.add((path.name, key))
    assert len(used) > 50
    assert sorted((name, key) for name, key in used if not exists(key)) == []


def test_a_word_follows_its_number():
    def entries(found):
        return say(message("error.ragged", place=message("place.layer", layer=2), found=found, expected=3))

    assert entries(1) == "Layer 2 has 1 entry, but the first has 3."
    assert entries(2) == "Layer 2 has 2 entries, but the first has 3."


def test_braces_in_an_argument_stay_as_they_are():
    assert say(message("place.in", outer="{inner}", inner="x")) == "{inner}, x"
