"""Answers are marked at the precision typed, and planted slips are found."""

import numpy as np
import pytest
import student
from networks import random_network
from student import DENSE, RATE, RECURRENT, answer, worksheet

import backpath
from backpath import examples
from backpath.check.exercises import KINDS, exercise
from backpath.check.marking import CheckOptions, Marking, check
from backpath.check.slips.naming import describe
from backpath.check.slips.places import at_one_number, slips_reaching
from backpath.check.typed import readings
from backpath.check.varying import trials
from backpath.check.varying.by_hand import from_outputs
from backpath.check.varying.variation import Variation, VariedSweep
from backpath.engine.arrays import quietly

SGD = {"name": "sgd", "lr": RATE}
RIGHT = student.dense()


def marked(answers, document=DENSE, optimizer=SGD):
    return check(backpath.load(document), answers, optimizer=optimizer)


def names(mark):
    return [slip["name"] for slip in mark.slips]


def verdict_of(text, value):
    """The verdict on a gradient whose value is known."""
    document = {"layers": [{"W": [[1]]}], "inputs": [value], "targets": [1], "loss": "weighted_sum"}
    of = {"layer": 0, "name": "W", "index": [0, 0], "grad": True}
    return marked([{"of": of, "value": text}], document).answers[0].verdict


@pytest.mark.parametrize(
    ("value", "texts"),
    [
        (
            -0.5,
            ["−0.5", "-0,5", "-.5", " – 0.50 ", "－０．５", "-0。5", "-1/2", "1/-2", "-½", "(-0.5)", "= -5E-1", -0.5],
        ),
        (1 / 3, ["1/3", "1 / 3", "⅓", "0.33", "≈0.333", "+0.3", "\u200e0.3333333333333333"]),
        (3.2e-4, ["3.2e-4", "3.2×10^-4", "3,2 x 10^(−4)", "3.2·10⁻⁴", "3.2*10**-4", "3.2×10^{-4}", "0.000 32"]),
        (1e-3, ["1e-3", "10^-3", "10⁻³", "0,001"]),
        (1.5, ["1½", "1 1/2", "1,500"]),
        (1234.5, ["1,234.5", "1.234,5", "1 234,5", "1'234.5", "1,234", "1235", "1.2e3"]),
        (0.0, ["0", "-0", "0.000"]),
    ],
)
def test_numbers_are_read_as_people_type_them(value, texts):
    assert {text: verdict_of(text, value) for text in texts} == dict.fromkeys(texts, "right")


@pytest.mark.parametrize("text", ["abc", "1/0", "1.2.3", "--1", "1e999", "1 2", ".", "0x10", "1e", "10²³⁴⁵", "1,2,3"])
def test_what_is_not_a_number_is_said_to_be_none(text):
    assert verdict_of(text, 77.0) == "unreadable"


def test_any_text_is_read_or_refused_without_an_error():
    random = np.random.default_rng(0)
    for _ in range(5000):
        text = "".join(random.choice(list("0011299.,' e-^*/()²½٣"), random.integers(1, 9)))
        assert all(np.isfinite(typed.value) and typed.tolerance >= 0 for typed in readings(text))
    assert verdict_of("0." + "0" * 90 + "1e-999", 0.5) == "unreadable"


def test_an_answer_is_held_to_the_digits_typed():
    verdicts = {"0.3775": "right", "0.377": "right", "0.378": "right", "0.380": "wrong"}
    verdicts |= {"0.3": "wrong", "0.4": "right", "0.37": "rounding", "0.37751": "wrong", "1/3": "wrong", " ": "blank"}
    assert {text: verdict_of(text, 0.3775) for text in verdicts} == verdicts


def test_too_few_digits_get_a_request_for_more():
    assert [verdict_of(text, 0.0004) for text in ("0", "0.00", "0.0004")] == ["more_digits", "more_digits", "right"]
    of = answer(RIGHT, 0, "W⁺", 0, 0)
    result = marked([of | {"value": "0.3"}, of])
    assert [(mark.correct, mark.verdict) for mark in result.answers] == [(False, "more_digits"), (True, "right")]
    assert result.first_wrong is None
    frozen = DENSE | {"layers": [layer | {"frozen": ["W"]} for layer in DENSE["layers"]]}
    assert marked([of | {"value": "0.3"}], frozen).answers[0].correct


def test_right_work_is_all_right():
    result = marked(worksheet(RIGHT, 15))
    assert all(mark.correct and not mark.slips for mark in result.answers)
    assert result.first_wrong is None


@pytest.mark.parametrize("digits", [3, 4])
def test_rounded_work_is_told_so_and_not_blamed(digits):
    found = student.dense(keep=np.vectorize(lambda value: float(f"{value:.{digits}g}")))
    result = marked(worksheet(found, digits))
    assert {mark.verdict for mark in result.answers} - {"more_digits"} == {"right", "rounding"}
    assert result.first_wrong is None


def test_rounding_is_recognised_when_the_rounded_results_are_not_typed():
    found = student.dense(keep=lambda value: np.round(value, 3))
    assert marked([answer(found, 2, "∂W", 0, 0, digits=5)]).answers[0].verdict == "rounding"


SLIPS = {
    "no_slope": "no_slope",
    "slope_at_a": "slope_at_a",
    "sign": "sign",
    "half": "half",
    "mean_for_sum": "mean_for_sum",
    "transposed": "transposed",
    "transposed_forward": "transposed",
    "no_bias": "no_bias",
    "missed_path": "missed_path",
    "early_update": "early_update",
}


@pytest.mark.parametrize("layers", [(0, 1, 2), (1,)])
@pytest.mark.parametrize("slip", SLIPS)
def test_a_planted_slip_is_named_from_one_late_answer_and_from_a_whole_sheet(slip, layers):
    found = student.dense(slip, layers)
    alone = marked([answer(found, 0, "∂W", 1, 0)])
    assert alone.first_wrong == 0
    assert SLIPS[slip] in names(alone.answers[0])
    sheet = marked(worksheet(found)[::-1])
    assert SLIPS[slip] in names(sheet.answers[sheet.first_wrong])
    assert all(mark.slips for mark in sheet.answers if mark.verdict == "wrong")


@pytest.mark.parametrize("slip", ["no_slope", "slope_at_a", "no_bias", "missed_path"])
def test_a_slip_at_one_unit_is_named_with_its_place(slip):
    found = student.dense(slip, (2,), 1)
    [mark] = marked([answer(found, 0, "∂W", 1, 0)]).answers
    assert (slip, 2, 1) in [(one["name"], one["place"]["layer"], one["place"].get("unit")) for one in mark.slips]


def test_an_update_with_the_wrong_sign_is_named():
    assert names(marked([answer(student.dense("ascent"), 2, "W⁺", 0, 1)]).answers[0]) == ["sign"]


def test_a_slip_is_named_in_work_that_was_also_rounded():
    found = student.dense("no_slope", (2,), keep=lambda value: np.round(value, 4))
    assert "no_slope" in names(marked([answer(found, 1, "∂W", 0, 0, digits=4)]).answers[0])


@pytest.mark.parametrize(
    ("truncation", "planted", "slip"),
    [
        (None, {"keeps": lambda t, s: t == s}, "no_carry"),
        (None, {"cut": 3}, "no_carry"),
        (None, {"keeps": lambda t, s: s != 2}, "missed_path"),
        ({"mode": "window", "steps": 3}, {"keeps": lambda t, s: t - s < 4}, "window"),
        ({"mode": "window", "steps": 3}, {"keeps": lambda t, s: t - s < 2}, "window"),
        ({"mode": "window", "steps": 3}, {"keeps": lambda t, s: t == s}, "no_carry"),
        ({"mode": "chunks", "steps": 2}, {"keeps": lambda t, s: t // 3 == s // 3}, "window"),
        ({"mode": "chunks", "steps": 2}, {}, "truncation"),
    ],
)
def test_slips_through_time_are_named(truncation, planted, slip):
    result = marked(worksheet(student.recurrent(**planted)), RECURRENT | {"truncation": truncation})
    assert [names(mark)[0] for mark in result.answers] == [slip, slip]


def test_later_errors_follow_from_the_earliest_even_if_no_slip_explains_it():
    def miscopy(value):
        return np.where(value == RIGHT[1, "z"][0, 0], 0.9137, value)

    found = student.dense(keep=miscopy)
    found[1, "z"] = miscopy(found[1, "z"])
    answers = worksheet(found)[::-1]
    result = marked(answers)
    assert answers[result.first_wrong] == answer(found, 1, "z", 0, 0)
    assert not result.answers[result.first_wrong].slips
    followers = [mark for mark in result.answers if not mark.correct and mark is not result.answers[result.first_wrong]]
    assert len(followers) > 20
    assert {(mark.verdict, mark.follows) for mark in followers} == {("follows", result.first_wrong)}


def test_errors_follow_within_a_step_of_a_truncated_network():
    document = RECURRENT | {"truncation": {"mode": "window", "steps": 2}}
    h = backpath.trace(backpath.load(document)).layers[0].values["h"][0, 2, 0]
    typed = {"h": 0.86421, "z": 0.86421 * (1 - h * h)}
    answers = [
        {"of": {"layer": 0, "name": name, "index": [0, 2, 0], "grad": True}, "value": f"{value:.5f}"}
        for name, value in typed.items()
    ]
    assert [mark.verdict for mark in marked(answers, document).answers] == ["wrong", "follows"]


def test_an_independent_later_error_does_not_follow():
    answers = [answer(RIGHT, 0, "∂W", 0, 0) | {"value": "0.8642"}, answer(RIGHT, 2, "∂z", 0, 0) | {"value": "0.4321"}]
    result = marked(answers)
    assert [mark.verdict for mark in result.answers] == ["wrong", "wrong"]
    assert result.first_wrong == 1


def test_the_backward_pass_meets_the_last_step_first():
    answers = [{"of": {"layer": 0, "name": "h", "index": [0, t, 0], "grad": True}, "value": "9.9"} for t in (1, 4, 2)]
    assert marked(answers, RECURRENT).first_wrong == 1


@pytest.mark.parametrize("seed", range(4))
def test_an_arbitrary_wrong_number_gets_no_diagnosis(seed):
    random = np.random.default_rng(seed)
    for document, found in ((DENSE, RIGHT), (RECURRENT, student.recurrent())):
        right = random.choice(worksheet(found))
        [mark] = marked([right | {"value": f"{float(right['value']) * random.uniform(1.2, 3):.6g}"}], document).answers
        assert (mark.verdict, mark.slips) == ("wrong", [])


def every_address(network):
    traced = backpath.trace(network)
    for at, layer in enumerate(traced.layers):
        for name, values in layer.values.items():
            for index in list(np.ndindex(values.shape))[-3:]:
                of = {"layer": at, "name": name, "index": index}
                yield from (of, of | {"grad": True})
                if name in network.layers[at].parameters:
                    yield of | {"updated": True}
            if name in network.layers[at].parameters and network.recurrent:
                yield of | {"grad": True, "term": (network.steps - 1, 1)}
    yield {"name": "loss"}
    yield {"name": "losses", "index": [0] * traced.losses.ndim}
    yield {"name": "inputs", "index": [0] * traced.input_grads.ndim, "grad": True}


@pytest.mark.parametrize("seed", range(18))
@quietly
def test_with_nothing_varied_the_numbers_are_the_traced_ones_and_every_slip_runs(seed):
    truncation = [None, {"mode": "chunks", "steps": 2}, {"mode": "window", "steps": 2}][seed % 3]
    network = backpath.load(random_network(seed, truncation=truncation, steps=5))
    answers = [{"of": of, "value": ""} for of in every_address(network)]
    marking = Marking(network, CheckOptions.read({"answers": answers, "optimizer": {"name": "adam"}}))
    expected = [mark.expected for mark, spot in zip(marking.run().answers, marking.spots, strict=True) if spot.site]
    spots = [spot for spot in marking.spots if spot.site]
    sweep = VariedSweep(network, spots, marking.update)
    for variation in (Variation(), from_outputs(network)):
        np.testing.assert_allclose(sweep.run(variation), expected, rtol=1e-7, atol=1e-9)
    for slip in {slip.key: slip for slip in slips_reaching(network, spots, marking.moved, 0.1)}.values():
        for one in [slip, *list(at_one_number(network, slip))[-1:]]:
            sweep.run(one.variation)
            assert describe(network, one)["msg"].endswith(").")
    np.testing.assert_allclose(sweep.run(Variation()), expected, rtol=1e-7, atol=1e-9)


def test_a_total_follows_from_a_wrong_term():
    of = {"layer": 0, "name": "U", "index": [0, 0], "grad": True}
    term, total = marked([{"of": of | {"term": [3, 1]}, "value": ""}, {"of": of, "value": ""}], RECURRENT).answers
    typed = [f"{total.expected + 0.2468:.6f}", f"{term.expected + 0.2468:.6f}"]
    result = marked([{"of": of, "value": typed[0]}, {"of": of | {"term": [3, 1]}, "value": typed[1]}], RECURRENT)
    assert (result.first_wrong, result.answers[0].follows) == (1, 1)


def test_when_the_work_runs_out_answers_are_still_marked(monkeypatch):
    monkeypatch.setattr(trials, "BUDGET", 1)
    result = marked([answer(RIGHT, 0, "z", 0, 0), answer(student.dense("sign"), 0, "∂W", 0, 0)])
    assert ([mark.correct for mark in result.answers], result.first_wrong, result.complete) == ([True, False], 1, False)


def test_over_http(api):
    answers = [answer(student.dense("half"), None, "loss"), answer(RIGHT, 0, "z", 0, 0)]
    body = api.post("/api/check", {"network": DENSE, "answers": answers}).json()
    assert body["first_wrong"] == 0
    assert [mark["correct"] for mark in body["answers"]] == [False, True]
    assert body["answers"][0]["expected"] == pytest.approx(RIGHT[None, "loss"])
    assert body["answers"][0]["slips"][0]["name"] == "half"
    refused = api.post(
        "/api/check", {"network": DENSE, "answers": [answer(RIGHT, 0, "z", 0, 0) | {"of": {"name": "q"}}]}
    )
    assert (refused.status_code, refused.json()["detail"][0]["loc"]) == (422, ["answers", 0, "of", "layer"])


def test_overflow_and_a_network_without_targets_are_marked(api):
    network = {"layers": [{"W": [[1e308]]}], "inputs": [10]}
    answers = [{"of": {"layer": 0, "name": "z", "index": [0, 0]}, "value": text} for text in ("∞", "3.5", "NaN")]
    body = api.post("/api/check", {"network": network, "answers": answers}).json()
    assert [(mark["correct"], mark["expected"]) for mark in body["answers"]] == [
        (right, "Infinity") for right in (True, False, False)
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_exercises_are_seeded_and_friendly(api, kind):
    first, again, other = (api.get(f"/api/exercise?kind={kind}&seed={seed}").json() for seed in (5, 5, 6))
    assert first == again == backpath.dump(exercise(kind, seed=5))
    assert first | {"title": ""} != other | {"title": ""}
    network = backpath.load(first)
    for layer, traced in zip(network.layers, backpath.trace(network).layers, strict=True):
        for name, value in layer.parameters.items():
            assert (value == value.round(1)).all()
            assert np.abs(traced.grads[name]).max() > 0.001


def test_an_error_is_traced_to_the_nearest_one_before_it():
    typed = [("z", 0, [0, 1], False, "0.0425"), ("z", 1, [0, 0], True, "0.7414"), ("W", 1, [0, 0], True, "0.4398")]
    answers = [
        {"of": {"layer": at, "name": name, "index": index, "grad": grad}, "value": text}
        for name, at, index, grad, text in typed
    ]
    checked = backpath.check(backpath.load(examples.example("mazur")), answers)
    assert (checked.answers[2].verdict, checked.answers[2].follows) == ("follows", 1)


def zero_is(network, **of):
    (found,) = backpath.check(backpath.load(network), [{"of": {"layer": 0, "index": []} | of, "value": "0"}]).answers
    assert 0 < abs(found.expected) < 1e-9
    return found.verdict


def test_zero_is_right_where_only_rounding_error_is_left():
    thirds = {"equations": "f = x * (a + b - c)", "values": {"x": 2, "a": 0.1, "b": 0.2, "c": 0.3}}
    assert zero_is(thirds, name="x", grad=True) == "right"
    deeper = {"equations": "x = 3 * w\nf = x * (a + b - c) * 1000", "values": {"w": 2, "a": 0.1, "b": 0.2, "c": 0.3}}
    assert (zero_is(deeper, name="w", grad=True), zero_is(deeper, name="f")) == ("right", "right")
    spent = {"equations": "f = 3 * w", "values": {"w": 0.3}, "training": {"optimizer": {"name": "sgd", "lr": 0.1}}}
    assert zero_is(spent, name="w", updated=True) == "right"


def test_zero_is_right_for_a_shift_that_a_softmax_ignores():
    network = backpath.load(examples.read_example("csc413_attention"))
    answers = [{"of": {"layer": 0, "name": "Q", "index": [row, 1], "grad": True}, "value": "0"} for row in (0, 1)]
    assert [one.verdict for one in backpath.check(network, answers).answers] == ["right", "right"]


@pytest.mark.parametrize(
    ("text", "values"),
    [("f = sigmoid(x)", {"x": 50}), ("f = max(x, y) * 1e-12 + z", {"x": 2, "y": 1, "z": 1})],
)
def test_zero_is_too_little_for_a_gradient_that_has_vanished(text, values):
    assert zero_is({"equations": text, "values": values}, name="x", grad=True) == "more_digits"
