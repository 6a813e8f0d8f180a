"""Equations within a network: layers and losses as text, graphs as layers, data, and the loss's contours."""

import json

import numpy as np
import pytest
from browser.driving import document, read, settle, state, visit
from browser.test_editor import append, loss, retype
from playwright.sync_api import expect
from typed import CELLS, LAYERS, graph, layer, network

import backpath
from backpath import examples
from backpath.engine.losses import LOSSES


def traced(document):
    return backpath.trace(backpath.load(document))


def test_every_built_in_layer_and_loss_gives_the_same_numbers_as_text(page):
    visit(page)
    layers = [
        {"type": kind, "units": 2, "bias": bias} for kind in ("dense", "rnn", "lstm", "gru") for bias in (False, True)
    ]
    cases = [(network([one]), 0) for one in layers]
    for name, own in LOSSES.items():
        scored = network([{"units": 2, "activation": own.after or "tanh"}], loss=name)
        cases += [(scored, "loss"), (scored, 0)]
    for before, place in cases:
        after = state(page, "model/as-equations", f"m.asEquations({json.dumps(before)}, {json.dumps(place)})")
        assert "equations" in (after["loss"] if place == "loss" else after["layers"][0])
        old, new = traced(before), traced(after)
        assert new.loss == pytest.approx(old.loss, rel=1e-12)
        for name in backpath.load(before).layers[0].parameters:
            np.testing.assert_allclose(new.layers[0].grads[name], old.layers[0].grads[name], atol=1e-12)


def edit_layer(page, number):
    page.click("[data-tab=weights]")
    page.get_by_role("button", name=f"Settings of layer {number}").click()
    page.get_by_role("button", name="Edit as equations").click()
    expect(page.locator(".cm-content")).to_be_focused()
    settle(page)


def test_a_layer_is_edited_from_its_own_text_and_weights(page):
    visit(page, "mazur")
    before = loss(page)
    edit_layer(page, 1)
    assert loss(page) == pytest.approx(before, rel=1e-14)
    append(page, " + gain * x")
    edited, old = document(page)["layers"][0], examples.example("mazur")["layers"][0]
    assert edited["equations"] == "z = W @ x + b\na = sigmoid(z) + gain * x"
    assert (list(edited["parameters"]), edited["parameters"]["W"]) == (["W", "b", "gain"], old["W"])
    page.reload()
    expect(page.locator(".cm-line").last).to_contain_text("gain")


def test_the_rest_of_the_network_changes_only_when_asked(page):
    visit(page, "mazur")
    edit_layer(page, 1)
    retype(page, "h = tanh(concat([x, W @ x]) + V @ h[t-1])")
    expect(page.locator(".editor .status")).to_contain_text("read a sequence")
    before = examples.example("mazur")
    assert [document(page)[key] for key in ("inputs", "targets")] == [before["inputs"], before["targets"]]
    page.get_by_role("button", name="Fit the network").click()
    settle(page)
    after = document(page)
    assert (np.shape(after["inputs"]), np.shape(after["layers"][1]["W"])) == ((1, 3, 2), (2, 4))
    assert after["layers"][0]["parameters"]["W"] == before["layers"][0]["W"]
    expect(page.locator(".editor .mistake")).to_have_count(0)


def test_a_typed_layer_follows_the_layer_before_it(page):
    visit(page, network([{"units": 2}, LAYERS["skip"], {"units": 1}]), tab="weights")
    page.get_by_role("button", name="Settings of layer 1").click()
    page.get_by_role("group", name="Units of layer 1").get_by_role("button").last.click()
    settle(page)
    _, typed, last = document(page)["layers"]
    assert (np.shape(typed["parameters"]["W"]), np.shape(last["W"])) == ((3, 3), (1, 3))


def test_the_loss_is_edited_as_text(page):
    visit(page, "mazur")
    before = loss(page)
    page.get_by_role("combobox", name="Loss").select_option("equations")
    expect(page.locator(".cm-content")).to_be_focused()
    append(page, " * 4")
    assert loss(page) == pytest.approx(4 * before)
    append(page, " + targ")
    expect(page.locator(".editor .status")).to_contain_text("Did you mean target?")


LOGITS = {"inputs": [[1, 2]], "targets": [1], "loss": "cross_entropy"}


@pytest.mark.parametrize("last", [{"W": [[1, 0], [0, 1]]}, layer("p = x # logits\n")])
@pytest.mark.parametrize("way", ["link", "file"])
def test_logits_before_cross_entropy_get_an_offer(page, problems, last, way):
    given = LOGITS | {"layers": [last]}
    visit(page, given if way == "link" else None)
    if way == "file":
        page.click(".network-button")
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Open").first.click()
        chooser.value.set_files(
            {"name": "a.json", "mimeType": "application/json", "buffer": json.dumps(given).encode()}
        )
    page.get_by_role("button", name="Add the softmax").click()
    settle(page)
    assert loss(page) == pytest.approx(np.log(1 + np.exp(-1)))
    problems[:] = [problem for problem in problems if "422" not in problem]


@pytest.mark.parametrize(
    ("given", "inputs"),
    [
        (graph("f = a * x + sum(M @ v)", a=2, x=3, M=[[1, 2], [3, 4]], v=[1, -1]), ["x", "M", "a"]),
        (graph("f = x * v[t] + sum(u)", x=2, v=[3, 4], t=1, u=[5, 6]), ["u"]),
    ],
)
def test_a_graph_as_a_layer_gives_the_same_output(page, given, inputs):
    visit(page, given, tab="data")
    for name in given["values"]:
        page.locator(".as-layer").get_by_label(name, exact=True).set_checked(name in inputs)
    page.get_by_role("button", name="Make it a layer").click()
    expect(page.locator(".samples")).to_be_visible()
    assert traced(document(page)).layers[0].values["f"].item() == traced(given).loss


def test_a_typed_model_is_fitted_to_a_data_set(page):
    visit(page, "prince_toy", tab="data")
    page.get_by_role("button", name="Make it a layer").click()
    expect(page.locator(".samples")).to_be_visible()
    settle(page)
    assert loss(page) == pytest.approx(traced(examples.example("prince_toy")).loss)
    page.click("[data-tab=train]")
    page.locator(".data-card").get_by_role("button", name="Curve").click()
    settle(page)
    (typed,), before = document(page)["layers"], loss(page)
    assert (len(document(page)["inputs"]) > 50, typed["equations"].count("\n")) == (True, 3)
    page.get_by_role("button", name="1 epoch").click()
    expect(page.locator("[data-figure-of=epoch]")).to_have_text("1")
    settle(page)
    assert loss(page) < before


@pytest.mark.parametrize("own", [CELLS["peephole"], LAYERS["pooled"]])
def test_a_typed_layer_trains_as_in_python_and_its_targets_are_edited(page, own):
    given = network([own | {"frozen": list(own["parameters"])[1:2]}], training={"optimizer": {"lr": 0.1}})
    visit(page, given, tab="train")
    page.get_by_role("button", name="1 step").click()
    expect(page.locator("[data-figure-of=step]")).to_have_text("1")
    settle(page)
    assert document(page)["layers"] == backpath.dump(backpath.train(backpath.load(given), steps=1).network)["layers"]
    page.click("[data-tab=data]")
    page.locator('input[data-address^=":targets:"]').last.fill("7")
    page.keyboard.press("Enter")
    first = document(page)["targets"][0]
    assert np.ravel(first[-1])[-1] == 7


def steps(page, count):
    for _ in range(count):
        done = int(page.locator("[data-figure-of=step]").text_content())
        page.get_by_role("button", name="1 step").click()
        expect(page.locator("[data-figure-of=step]")).to_have_text(str(done + 1))
        settle(page)


def dots(page, name):
    path = page.locator(f".path.{name} .dots").get_attribute("d")
    return np.array([dot.removesuffix("h0").split(",") for dot in path.split("M")[1:]], float)


def test_the_path_zigzags_down_the_valley_and_an_earlier_run_turns_grey(page):
    visit(page, "narrow_valley", tab="train")
    assert page.locator(".contour").count() > 8
    steps(page, 3)
    # Each update multiplies u by 1 − η/5 and v by 1 − 24η. The middle of the plot is (0, 0), and up is up.
    expected = np.array([[-4 * 0.986**k, -((-0.68) ** k)] for k in range(4)])
    box = [float(page.locator(".ground").get_attribute(key)) for key in ("x", "y", "width", "height")]
    drawn = dots(page, "own") - [box[0] + box[2] / 2, box[1] + box[3] / 2]
    np.testing.assert_allclose(drawn, expected * drawn[0, 0] / -4, atol=0.2)

    page.get_by_role("button", name="Reset").click()
    page.get_by_role("combobox", name="Optimizer").select_option("momentum")
    steps(page, 2)
    assert (len(dots(page, "earlier")), len(dots(page, "own"))) == (4, 3)
    page.locator(".ground").click()
    assert np.abs(list(document(page)["values"].values())).max() < 0.05


def test_contours_outline_a_narrow_peak_and_are_not_named_on_a_cliff(page):
    """The fraction is 1.55 at its start, on a thin ridge. Its negative contours all meet between x = −1 and 0."""
    visit(page, "cs231n_staged", tab="train")
    box = page.locator(".ground").bounding_box()
    labels = {read(label): label.bounding_box() for label in page.locator("text.level").all()}
    assert max(labels) > 0.3
    below = [place["x"] + place["width"] for level, place in labels.items() if level < -0.05]
    assert len(below) >= 3
    assert max(below) < box["x"] + 0.47 * box["width"]


def test_a_graphs_loss_follows_a_run_that_is_under_way(page):
    visit(page, "narrow_valley", tab="train")
    loss = page.locator('[data-figure-of="train_loss"]')
    expect(loss).to_have_text("13.6")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(loss).not_to_have_text("13.6")
    expect(page.get_by_role("button", name="Pause", exact=True)).to_be_visible()


def test_any_two_weights_of_a_network_are_chosen_and_kept_in_the_link(page):
    visit(page, "mazur", tab="train")
    page.get_by_role("button", name="Contours").click()
    page.get_by_role("combobox", name="Up").select_option(index=3)
    steps(page, 1)
    page.reload()
    settle(page)
    assert state(page, "state/address-bar", "m.writeView().axes") == "0:W:0,0 1:b:0"
    assert len(dots(page, "own")) == 2
