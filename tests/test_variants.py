"""Setting an assignment, and each student's own numbers."""

import json
from hashlib import shake_256
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from classroom import ASK, NETWORK, VARY, set_homework, worked

import backpath
from backpath import examples

FROZEN = Path(__file__).parent / "frozen"
NUMBERS = json.loads((FROZEN / "homework_1_numbers.json").read_bytes())
EXERCISES = json.loads((FROZEN / "exercises.json").read_bytes())
CLASS = [f"s{number}" for number in range(40)]


def numbers(assignment, student):
    document = backpath.dump(backpath.variant(assignment, student))
    return {key: document[key] for key in ("layers", "inputs", "targets", "values") if key in document}


def graph(equations, ask, low, high, step=1, **values):
    vary = [{"layer": 0, "name": name, "low": low, "high": high, "step": step} for name in values]
    network = backpath.load({"equations": equations, "values": values})
    return backpath.assign(network, ask=[{"layer": 0, "name": name, "grad": True} for name in ask], vary=vary)


@pytest.mark.parametrize("source", [FROZEN / "assignment_1.json", NUMBERS["assignment_link"]], ids=["file", "link"])
def test_a_released_assignment_gives_the_same_numbers(source):
    assert {student: numbers(source, student) for student in NUMBERS["numbers"]} == NUMBERS["numbers"]


@pytest.mark.parametrize("name", [name for name in NUMBERS if "losses" in NUMBERS[name] and "link" not in name])
def test_so_do_those_on_other_networks(name):
    assignment, losses = NUMBERS[name].values()
    found = {student: backpath.trace(backpath.variant(assignment, student)).loss for student in losses}
    assert found == pytest.approx(losses, rel=1e-10)


def test_the_numbers_are_those_that_the_manual_specifies():
    assignment = json.loads((FROZEN / "assignment_1.json").read_bytes())
    fingerprint = json.loads((FROZEN / "hand_in_1.json").read_bytes())["assignment"]
    halves, tenths, wider = ([k / by for k in range(-n, n + 1) if k] for n, by in ((4, 2), (10, 10), (15, 10)))
    redrawn = 0
    for student in CLASS:
        for draw in count():
            stream = shake_256(f"homework\n{fingerprint}\n{student}\n{draw}".encode()).digest(32)
            words = [int.from_bytes(stream[at : at + 4]) for at in range(0, 32, 4)]
            drawn = [
                own[word % len(own)] for word, own in zip(words, [halves] * 2 + [tenths] * 4 + [wider] * 2, strict=True)
            ]
            weights = [drawn[2:4], drawn[4:6]], [drawn[6:]]
            layers = [layer | {"W": own} for layer, own in zip(NETWORK["layers"], weights, strict=True)]
            answers = np.array(worked({"layers": layers, "inputs": drawn[:2]}))
            sums = np.log(answers[:3] / (1 - answers[:3]))
            if np.abs(answers[3:]).min() >= 0.001 and np.abs(sums).max() < 3.000001:
                break
        found, redrawn = numbers(assignment, student), redrawn + draw
        assert (found["inputs"], tuple(layer["W"] for layer in found["layers"])) == ([drawn[:2]], weights)
    assert redrawn > 0


def test_a_name_may_be_typed_in_any_way():
    assignment = set_homework()
    spellings = [
        "Zoë O'Neil 张三",
        " ZOE\u0308  o’neil 张\u3000三\n",
        "ｚｏëＯ＇Ｎｅｉｌ\u200b张三",
        "\ufeffzoë\u00a0o'neil张三",
    ]
    assert len({json.dumps(numbers(assignment, name)) for name in spellings}) == 1
    assert numbers(assignment, 1024) == numbers(assignment, "１０２４") != numbers(assignment, "01024")
    assert len({json.dumps(numbers(assignment, name)) for name in CLASS}) == len(CLASS)
    with pytest.raises(backpath.InputError, match="1 to 200 characters"):
        backpath.variant(assignment, " \u200b")


def test_words_digits_and_the_json_writer_do_not_change_the_numbers():
    assignment = set_homework()
    rewritten = json.loads(json.dumps(assignment, sort_keys=True).replace(".0,", ",").replace(".0]", "]"))
    rewritten |= {"title": "Other", "task": "", "digits": 2, "hints": False, "ask": assignment["ask"][::-1]}
    assert numbers(rewritten, "Ada") == numbers(assignment, "Ada")


def test_only_what_is_named_varies():
    assignment = set_homework(vary=[{"layer": 0, "name": "W", "index": [1], "low": 0.1, "high": 9, "step": 0.01}])
    for student in CLASS[:5]:
        found = numbers(assignment, student)
        (kept, varied), second = found["layers"][0]["W"], found["layers"][1]["W"]
        assert (kept, second, found["inputs"]) == ([0.3, -0.7], [[-0.6, 1.1]], [[1, -2]])
        assert all(0.1 <= value <= 9 and value == round(value, 2) for value in varied)
    assert numbers(set_homework(vary=[]), "Ada")["layers"][0]["W"] == NETWORK["layers"][0]["W"]


@pytest.mark.filterwarnings("ignore:These ranges give only")
def test_variants_keep_clear_of_kinks_ties_saturation_and_domains():
    kinked = graph("f = relu(x - y) + max(v) * abs(x + y)", "xy", -3, 3, x=1, y=1, v=[1, 2, 3])
    squashed = graph("f = tanh(x * y) + log(x - y) + softmax(v)[0]", "xy", -5, 5, 0.5, x=2, y=1, v=[1, 2])
    for student in CLASS:
        x, y, v = numbers(kinked, student)["values"].values()
        assert x != y != -x
        assert v.count(max(v)) == 1
        assert np.abs((x > y) * np.array([1, -1]) + max(v) * np.sign(x + y)).min() > 0
        x, y, v = numbers(squashed, student)["values"].values()
        assert abs(x * y) <= 2
        assert x > y
        assert abs(v[0] - v[1]) < 3.5


@pytest.mark.filterwarnings("ignore:With these numbers")
def test_what_cannot_be_avoided_is_said():
    with pytest.warns(UserWarning, match="For 10 of 10 trial students, an asked gradient is under 0.001"):
        graph("f = max(x, y)", "xy", -9, 9, 0.1, x=1, y=2)
    with pytest.warns(UserWarning, match="only 36 sets"):
        graph("f = x * y", "xy", -3, 3, x=1, y=2)
    with pytest.warns(UserWarning, match="can be the same as the old one"):
        backpath.assign(
            examples.example("mazur"), ask=[{"layer": 0, "name": "W", "index": [1, 1], "updated": True}], digits=2
        )
    with pytest.raises(backpath.InputError, match="not defined"):
        graph("f = sqrt(x)", "x", -9, -1, x=1)


@pytest.mark.parametrize(
    ("terms", "said"),
    [
        ({"ask": []}, "ask is too short"),
        ({"ask": [{"layer": 0, "name": "W"}]}, "is given"),
        ({"ask": ASK + ASK[:1]}, "asked twice"),
        ({"ask": [{"layer": 0, "name": "q"}]}, "ask.1.name"),
        ({"vary": [{"layer": 0, "name": "z", "low": 0, "high": 1}]}, "z cannot vary"),
        ({"vary": [VARY[1] | {"low": 2}]}, "from a lower number to a higher"),
        ({"vary": [VARY[1] | {"step": 1e-300}]}, "2 to 10,000 values"),
        ({"vary": [VARY[1] | {"index": [2]}]}, r"\[2\]"),
        ({"digits": 0}, "digits"),
    ],
)
def test_bad_terms_are_refused(terms, said):
    with pytest.raises(backpath.InputError, match=said):
        set_homework(**terms)


def test_a_later_format_asks_for_an_update():
    with pytest.raises(backpath.InputError, match="Update Backpath"):
        backpath.variant(set_homework() | {"assignment": 2, "deadline": "Friday"}, "Ada")


@pytest.mark.parametrize(
    "name", ["tanh_rnn", "csc413_convolution", "block_embedding", "hinge_loss", "softmax_classifier"]
)
def test_all_that_is_offered_can_be_asked_and_varied(api, name):
    network = examples.example(name)
    offered = api.post("/api/homework/choices", {"network": network}).json()
    boxes = [box for part in offered["parts"] for row in part["rows"] for box in row][::3]
    terms = {"ask": [box["of"] for box in boxes], "vary": [given["range"] for given in offered["givens"]]}
    assignment = api.post("/api/homework/set", {"network": network, **terms}).json()["assignment"]
    task = api.post("/api/homework/task", {"assignment": assignment, "student": "Ada"}).json()
    assert task["network"] == backpath.dump(backpath.variant(assignment, "Ada")) != network
    shown = [box for part in task["parts"] for row in part["rows"] for box in row]
    assert shown == [{key: box[key] for key in box if key != "value"} for box in boxes]
    assert [answer["of"] for answer in task["hand_in"]["answers"]] == terms["ask"]


def test_an_assignment_keeps_its_notation(api):
    with backpath.use_notation("ng"):
        assignment = set_homework()
    task = api.post("/api/homework/task", {"assignment": assignment, "student": "Ada"}).json()
    assert r"\mathrm{d}w" in task["parts"][-1]["rows"][0][0]["tex"]
    assert backpath.mark(assignment, []).questions[-1]["label"].startswith("dw")


@pytest.mark.parametrize("name", EXERCISES)
def test_a_seed_keeps_its_exercise(api, name):
    kind, seed = name.split()
    assert api.get(f"/api/exercise?kind={kind}&seed={seed}").json() == EXERCISES[name]


def test_an_exercises_seed_may_be_a_name():
    def drawn(seed):
        return backpath.dump(backpath.exercise(kind="attention", seed=seed))["values"]

    assert drawn("Ada Byron") == drawn(" ADA  ｂyron") != drawn("Ada Byrom")
    assert drawn(12) == drawn("１２")
    assert backpath.exercise(seed="1" * 30).about["title"] == f"Exercise {'1' * 30}: sigmoid 2-2-2"
    with pytest.raises(backpath.InputError, match="seed"):
        backpath.exercise(seed=-1)
