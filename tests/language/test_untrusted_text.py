"""Any text gives a result or a located error, and what is too large is refused before it is allocated."""

import json
import random as randomness
import re
import tracemalloc
from pathlib import Path

import pytest
from typed import CELLS, GRAPHS, HINGE, LAYERS, graph, layer, numbers

import backpath
from backpath.calls.table import respond
from backpath.engine.language.functions import FUNCTIONS
from backpath.engine.language.mistakes import LIMITS

VALUES = numbers(0, s=(), u=2, W=(2, 2), T=(2, 1, 2)) | {"k": 1}
ODD = """0 1 2 -1 3 0.5 1e308 1e-320 2147483647 inf -inf None True "same" 'x' [] () [0,1] (1,0) [[1]] [s,1] [None] np F
    np.linalg np.pi W.shape y target X h h[t-1] h[t+1] h0 t"""
SIGNS = "+ - * / @ ^ ** < == ( ) [ ] , : . = += ; \n # ... ² ⁻¹ ᵀ · ⊙ ½ .T \\ ' { é 损 😀 \x00 \u200b \u0301 \r"
TEXTS = [one["equations"] for one in (*GRAPHS.values(), *CELLS.values(), *LAYERS.values(), HINGE)]


def well_formed(random, depth):
    """It parses, but its shapes and arguments are anything."""
    if not depth or random.random() < 0.2:
        return random.choice([*VALUES, "x", "x"] if random.random() < 0.7 else ODD.split())
    a, b, c = (well_formed(random, random.randrange(depth)) for _ in range(3))
    name, odd = random.choice(list(FUNCTIONS)), random.choice(ODD.split()[:21])
    keyword = random.choice(["axis", "dim", "keepdims", "padding", "stride", "ddof", "groups", "unbiased", "build"])
    arguments = random.choice([a, a, f"{a}, {b}", f"{a}, {odd}", f"{a}, {b}, {c}", f"{a}, {keyword}={odd}", ""])
    return random.choice(
        [
            f"{name}({arguments})",
            f"{name}({arguments})",
            f"{random.choice(['np', 'torch', 'F', 'math', f'({c})'])}.{name}({arguments})",
            f"({a} {random.choice('+-*/@^>·')} {b})",
            f"({a})[{random.choice([b, odd, f'{odd}:{b}', f':, {odd}', f'..., {b}', f'::{odd}', f'{b}, {c}'])}]",
            random.choice([f"[{a}, {b}]", f"({a}, {b})", f"({a}).T", f"-{a}"]),
        ]
    )


def damaged(random):
    pieces = re.findall(r"\w+|.", random.choice(TEXTS), re.DOTALL)
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(pieces) + 1)
        pieces[at : at + random.randint(0, 2)] = [random.choice([*SIGNS.split(" "), *ODD.split(), *pieces, ""])]
    return "".join(pieces)


def documents(random, text):
    values = random.choice(list(GRAPHS.values()))["values"] | VALUES
    yield {"equations": text, "values": values | {"x": [1, -2]}}
    typed = {"type": "equations", "equations": text, "parameters": random.choice(list(CELLS.values()))["parameters"]}
    typed["parameters"] = typed["parameters"] | VALUES
    sequence = {"inputs": [[[1, 2], [0, -1]]] * 2, "targets": [[None, [1, 0]]] * 2}
    yield {"layers": [CELLS["residual"], typed, layer("y = sum(x) * [1, 2]")], **sequence}
    loss = re.sub(r"\b[sW]\b", "target", re.sub(r"\b[xu]\b", "y", text))
    yield {
        "layers": [CELLS["residual"], {"units": 2, "activation": "softmax"}],
        **sequence,
        "loss": {"equations": loss},
    }


@pytest.mark.parametrize("seed", range(10))
def test_fuzzed_text_gives_a_result_or_a_located_error(seed):
    random, statuses = randomness.Random(seed), []
    for at in range(120):
        text = damaged(random) if at % 3 == 0 else f"h = {well_formed(random, 3)}\nC = sum(h)"
        for document in documents(random, text):
            body = json.dumps(document).encode()
            traced, opened = respond("/api/trace", "", body), respond("/api/network", "", body)
            statuses.append(traced.status)
            assert traced.status == opened.status, text
            if traced.status == 200:
                compile(backpath.to_pytorch(backpath.load(document)), "script", "exec")
                continue
            (error,) = json.loads(traced.content)["detail"]
            if "targets" not in error["loc"]:
                where = error["message"]["args"]
                assert (traced.status, error["loc"][-1]) == (422, "equations"), text
                assert where["line"] >= 1 <= where["column"], text
                assert 0 <= where["start"] <= where["end"], text
    assert statuses.count(200) > 20 < statuses.count(422)


HUGE = {"shape": [10**9, 10**9]}
TOO_MUCH = {
    "doubling": (graph("a = [1, 2]\n" + "a = concat([a, a])\n" * 100), "too many numbers"),
    "squaring": (graph("a = [1, 2]\n" + "a = outer(a, a)\n" * 100), "too many numbers"),
    "stacking": (graph("a = 1\n" + "a = [a, a]\n" * 100), "too many axes"),
    "broadcast": (graph("f = sum(u[:, None, None] * u[:, None] * u)", u={"shape": [1000]}), "too many numbers"),
    "filled": (graph("f = sum(ones(100000, 100000))"), "too many numbers"),
    "filled_twice": (graph("f = ones(3000, 3000) + ones(3000, 3000)"), "too many numbers"),
    "product": (graph("A = ones(2400, 2400); f = A @ A"), "limit"),
    "padding": (graph("f = conv2d(A, A, padding=10^9, stride=10^9)", A=[[1]]), "too many numbers"),
    "windows": (graph("f = conv2d(A, A[:200, :200])", A={"shape": [500, 500]}), "too many numbers"),
    "drawn": (graph("f = W[0, 0]", W=HUGE), "limit"),
    "drawn_and_masked": (graph("f = tril(W)", W=HUGE), "too many numbers"),
    "drawn_in_a_layer": ({"layers": [layer("y = x") | {"parameters": {"W": HUGE}}], "inputs": [1]}, "limit"),
    "for_each_sample": ({"layers": [layer("y = sum(x * ones(1000, 1000))")], "inputs": [[1]] * 1000}, "limit"),
    "in_the_loss": (
        {"layers": [{"units": 1}], "inputs": [[1]] * 1000, "targets": [[1]] * 1000}
        | {"loss": {"equations": "C = sum(y * ones(1000, 1000))"}},
        "limit",
    ),
    "a_growing_state": ({"layers": [layer("h = outer(h[t-1], h[t-1])", {"h": [1] * 50})], "inputs": [[1]]}, "too many"),
    "characters": (graph("f = 1" + " " * LIMITS["characters"]), "too long"),
    "name": (graph("f" * 1000 + " = 1"), "name is too long"),
    **{
        f"nested {opening}": (graph(f"f = {opening * 2000}x{closing * 2000}", x=1), "nested too deeply")
        for opening, closing in [
            ("(", ")"),
            ("[", "]"),
            ("-", ""),
            ("x^", ""),
            ("exp(", ")"),
            ("x[", "]"),
            ("x.f(", ")"),
        ]
    },
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_too_much_is_refused_before_it_is_allocated(name):
    document, words = TOO_MUCH[name]
    tracemalloc.start()
    try:
        with pytest.raises(backpath.InputError, match=words):
            backpath.load(document)
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("text", ["x" + "+x" * 40_000, "x" + ".T" * 40_000, "[" + "x," * 40_000 + "]"], ids=len)
def test_too_many_operations_are_refused(api, text):
    assert "too many operations" in api.post("/api/trace", graph(f"f = {text}", x=1)).json()["detail"][0]["msg"]


@pytest.mark.parametrize(("opening", "closing"), [("(", ")"), ("abs(", ")"), ("x.maximum(b=", ")"), ("[0, 1][", "]")])
def test_the_deepest_nesting_is_within_pythons_stack(api, opening, closing):
    depth = LIMITS["nesting"] - 2
    assert api.post("/api/trace", graph(f"f = {opening * depth}x{closing * depth}", x=1)).json()["loss"] == 1


def test_a_chain_of_2000_lines_and_a_sum_of_5000_terms(api):
    chain = "\n".join(f"a{at + 1} = a{at} * 1.001 + b" for at in range(2000))
    grads = api.post("/api/trace", graph(chain, a0=1, b=2)).json()["layers"][0]["grads"]
    assert (grads["a0"], grads["b"]) == pytest.approx((1.001**2000, (1.001**2000 - 1) / 0.001), rel=1e-9)
    assert api.post("/api/trace", graph("f = x" + " + x" * 4999, x=1)).json()["layers"][0]["grads"]["x"] == 5000


def test_nothing_hands_text_to_python():
    sources = (path.read_text("utf-8") for path in Path(backpath.__file__).parent.glob("engine/**/*.py"))
    found = [re.findall(r"(?<![.\w])(?:eval|exec|compile)\(|import ast", source) for source in sources]
    assert len(found) > 20
    assert not any(found)
