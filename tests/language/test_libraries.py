"""A call with a library's prefix, or a method, means what the library itself answers, or is refused."""

import math
import warnings

import numpy as np
import pytest
from typed import graph, numbers

import backpath
from backpath.engine.language.functions import FUNCTIONS
from backpath.engine.language.libraries import HAS, METHOD, SPELLINGS

pytestmark = pytest.mark.torch

VALUES = numbers(1, s=(), u=3, v=3, A=(2, 3), B=(3, 2), S=(3, 3), T=(2, 3, 3), K=(1, 2, 2, 2), k=(1, 2, 2))
VALUES = {name: (np.abs(array) + 0.1 if name in "sAu" else np.array(array)).tolist() for name, array in VALUES.items()}
ARGUMENTS = """s; u; A; S; T; 2; s, 2; s, s; u, v; A, u; A, B; S, S; T, T; T, S; u, T; u, 0; S, 0; S, 1; A, -1; T, 1
    T, 2
    v, 0.2; S, (0, 1); S, (1, 0); S, [1]; S, []; T, (2, 0, 1); T, 2, 0, 1; S, 0, 1; S, 1, 0; T, 0, 2; T, -2, -1; A, 3, 2
    A, (3, -1); S, True; S, False; S, 1, True; S, 1, False; S, None; v, 0, 0.5; v, None, 0.5; v, min=0; v > 0, u, v
    S, axis=0; S, dim=0; S, axis=1, keepdims=True; S, dim=1, keepdim=True; S, keepdims=True; S, dims=(0,); S, ddof=1
    S, correction=0; S, unbiased=False; S, axis=0, ddof=1; [u, v]; (S, S), 1; [S, S], dim=1; [S, S], axis=-1; (2, 3)
    [1.0, 2.0]; v, approximate="tanh"; A, (3,); A, (3,), u, v; T, K; T, K, stride=2; A, k; A, 2; S, diagonal=1; A[:1]"""
FORMS = [form.strip() for line in ARGUMENTS.splitlines() for form in line.split(";")]
PREFIXES = {
    "np.": "np",
    "torch.": "torch",
    "F.": "F",
    "math.": "math",
    "np.linalg.": "linalg",
    "torch.linalg.": "linalg",
}


def ours(expression):
    try:
        return backpath.trace(backpath.load(graph(f"f = {expression}", **VALUES))).layers[0].values["f"]
    except backpath.InputError:
        return None


def theirs(expression, library):
    """None if the library refuses it. What is no array, such as PyTorch's values with their indices, stays so."""
    import torch

    convert = (lambda array: torch.tensor(array, dtype=torch.float64)) if library == "torch" else np.array
    names = {"np": np, "torch": torch, "F": torch.nn.functional, "math": math}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return eval(expression, names | {name: convert(array) for name, array in VALUES.items()})
        except Exception:
            return None


def same(found, expected):
    return found.shape == np.shape(expected) and np.allclose(found, np.asarray(expected), 1e-9, 1e-12, equal_nan=True)


@pytest.mark.parametrize("prefix", PREFIXES)
def test_prefixed_calls(prefix):
    library, wrong, meant = "torch" if prefix.startswith(("torch", "F")) else "np", [], set()
    for name in HAS[PREFIXES[prefix]].split():
        for expression in (f"{prefix}{name}({form})" for form in FORMS):
            if name == "dropout" and not expression.endswith((", 0)", "False)")):
                continue
            if (found := ours(expression)) is not None and (expected := theirs(expression, library)) is not None:
                meant.add(name)
                wrong += [] if same(found, expected) else [expression]
    assert wrong == []
    assert meant == set(HAS[PREFIXES[prefix]].split())


def test_methods():
    wrong, meant = [], set()
    for name in HAS[METHOD].split():
        for owner, _, rest in (form.partition(", ") for form in FORMS if form[0].isalpha()):
            expression = f"({owner}).{name}({rest})"
            if (found := ours(expression)) is not None:
                answers = [theirs(expression, library) for library in ("np", "torch")]
                arrays = [one for one in answers if one is not None and not isinstance(one, tuple)]
                meant |= {name} if arrays else set()
                wrong += [expression for expected in arrays if not same(found, expected)]
    assert wrong == []
    assert meant == set(HAS[METHOD].split())


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_function_that_the_library_lacks_is_refused(prefix):
    lacking = [name for name in (*FUNCTIONS, *SPELLINGS) if theirs(prefix + name, "np") is None]
    assert lacking
    assert [name for name in lacking for form in ("u", "u, v") if ours(f"{prefix}{name}({form})") is not None] == []


@pytest.mark.parametrize(
    ("expression", "library"),
    [
        ("np.max(A, 1)", "np"),
        ("A.max(axis=0)", "np"),
        ("np.pi * math.e * u[:, np.newaxis]", "np"),
        ("torch.var(A, dim=1, keepdim=True)", "torch"),
        ("torch.nn.functional.relu(v)", "torch"),
        ("v.relu().sum()", "torch"),
        ("A @ S.transpose(-2, -1) / math.sqrt(A.shape[-1])", "torch"),
        ("torch.max(u, v)", "torch"),
        ("F.softmax(A, dim=0)", "torch"),
    ],
)
def test_what_people_paste_is_taken(expression, library):
    assert same(ours(expression), theirs(expression, library))


@pytest.mark.parametrize(
    "expression",
    ["torch.max(A, 1)", "A.max(dim=1)", "A.var()", "A.std(axis=0)", "S.transpose(0, 1)", "F.softmax(T)", "math.exp(u)"],
)
def test_what_is_ambiguous_is_refused_with_a_spelling(expression):
    with pytest.raises(backpath.InputError, match=r"means something else .* Write \w"):
        backpath.load(graph(f"f = {expression}", **VALUES))
