"""The Train tab, used as a student would."""

import re

import numpy as np
import pytest
from browser.driving import document, read, settle, state, visit
from playwright.sync_api import expect

import backpath
from backpath import examples


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def figure(page, name):
    return page.locator(f'[data-figure-of="{name}"]')


def updates(page):
    return int(figure(page, "step").text_content().replace(",", ""))


def pause(page):
    button(page, "Pause").click()
    settle(page)


def take(page, name, until):
    button(page, name).click()
    expect(figure(page, "step")).to_have_text(str(until))
    expect(button(page, "Run")).to_be_visible()
    settle(page)


def trained_in_python(start, steps):
    return backpath.dump(backpath.train(backpath.load(start), steps=steps).network)


def test_circles_are_trained_rewound_and_traced_at_a_clicked_point(page):
    visit(page, "learn_circles", tab="train")
    start = document(page)
    button(page, "Run").click()
    expect(figure(page, "train_loss")).to_have_text(re.compile(r"^0\.0|e−"), timeout=60_000)
    pause(page)
    end = updates(page)
    assert float(figure(page, "test_accuracy").text_content().rstrip("%")) >= 95
    assert document(page) == trained_in_python(start, end)

    chart = page.locator('[data-figure="loss"] svg').bounding_box()
    page.mouse.move(chart["x"] + chart["width"] - 20, chart["y"] + 80)
    page.mouse.down()
    page.mouse.move(chart["x"] + chart["width"] * 0.35, chart["y"] + 80, steps=4)
    page.mouse.up()
    settle(page)
    assert 0 < updates(page) < end
    earlier = trained_in_python(start, updates(page))
    assert document(page) == earlier

    # The ring marks the first sample, and the axes' ticks give the scale.
    plot = page.locator('[data-figure="surface"]')
    ring = plot.locator(".ring.traced")
    ticks = plot.locator('.plot-axes text[text-anchor="middle"]')
    across = float(ticks.nth(1).get_attribute("x")) - float(ticks.nth(0).get_attribute("x"))
    ticks = plot.locator('.plot-axes text[text-anchor="end"]')
    up = float(ticks.nth(1).get_attribute("y")) - float(ticks.nth(0).get_attribute("y"))
    chosen = int(np.argmin([x1 for x1, _ in start["inputs"]]))
    x1, x2 = np.subtract(start["inputs"][chosen], start["inputs"][0])
    at = {"x": float(ring.get_attribute("cx")) + across * x1, "y": float(ring.get_attribute("cy")) + up * x2}
    plot.locator("svg").click(position=at)
    settle(page)
    assert state(page, "state/view", "[m.tab.value, m.sample.value]") == ["trace", chosen]
    output = backpath.trace(backpath.load(earlier)).layers[2].values["a"][chosen, 0]
    assert read(page.locator(f'.diagram [data-address="2:a:{chosen},0"]').first) == pytest.approx(output, rel=0.01)


def test_step_epoch_reset_undo_and_the_last_run(page):
    visit(page, "learn_spirals", tab="train")
    start = document(page)
    take(page, "1 step", 1)
    take(page, "1 epoch", 15)
    assert document(page) == trained_in_python(start, 15)
    page.keyboard.press("Control+z")
    expect(figure(page, "step")).to_have_text("1")
    take(page, "Reset", 0)
    assert document(page) == start

    button(page, "Raise the learning rate").click()
    take(page, "1 epoch", 14)
    assert document(page)["training"]["optimizer"] == {"name": "adam", "lr": 0.03}
    expect(page.locator('[data-figure="loss"]')).to_contain_text("last run")
    assert page.locator('[data-figure="loss"] .lines.before path').first.get_attribute("d").count("L") > 1

    page.wait_for_timeout(400)
    page.reload()
    settle(page)
    take(page, "1 step", 15)
    assert document(page) == trained_in_python(start | {"training": document(page)["training"]}, 15)


def test_changing_the_optimizer_or_the_layers_in_mid_run(page):
    visit(page, "learn_xor", tab="train", pace="slow")
    button(page, "Run").click()
    for name in ("adam", "momentum", "adamw", "nesterov", "rmsprop"):
        page.get_by_label("Optimizer", exact=True).select_option(name)
        expect(figure(page, "step")).not_to_have_text(str(updates(page)))
    page.get_by_label("Layer 1: activation").select_option("relu")
    expect(page.locator('[data-figure="loss"]')).to_contain_text("last run")
    button(page, "x₁x₂").click()
    expect(page.locator(".input-name")).to_have_text(["x₁", "x₂", "x₁x₂"])
    pause(page)
    layer = document(page)["layers"][0]
    assert (layer["activation"], np.shape(layer["W"])) == ("relu", (4, 3))


def test_adamw_decays_until_its_weight_decay_is_cleared(page):
    visit(page, "learn_xor", tab="train")
    page.get_by_label("Optimizer", exact=True).select_option("adamw")
    start = document(page)
    assert start["training"]["optimizer"] == {"name": "adamw", "lr": 0.01, "weight_decay": 0.01}
    take(page, "1 step", 1)
    assert document(page) == trained_in_python(start, 1)
    page.locator(".run-settings").get_by_role("button", name=re.compile("decay")).click()
    page.get_by_label("Weight decay λ").fill("")
    page.keyboard.press("Enter")
    settle(page)
    assert document(page)["training"]["optimizer"]["weight_decay"] == 0


def test_the_diagram_moves_while_training_goes_on_behind_it(page):
    visit(page, "learn_xor", tab="train")
    start = document(page)
    button(page, "Run").click()
    button(page, "Trace").click()
    loss = page.locator('.diagram [data-address="0:W:0,0"]').first
    expect(loss).not_to_have_text(loss.text_content())
    page.locator(".training-badge").click()
    settle(page)
    paused = document(page)
    page.wait_for_timeout(300)
    assert start != paused == document(page)


def test_divergence_stops_and_offers_a_lower_rate(page):
    line = {"layers": [{"W": [[1]]}], "inputs": [[1], [2]], "targets": [[3], [6]]}
    visit(page, line | {"training": {"optimizer": {"name": "sgd", "lr": 1}}}, tab="train", pace="full")
    button(page, "Run").click()
    expect(page.locator(".train-alert")).to_contain_text("overflow began in")
    assert np.isfinite(document(page)["layers"][0]["W"]).all()
    button(page, "Start again with η = 0.1").click()
    expect(figure(page, "train_loss")).to_have_text(re.compile(r"^0$|e−\d\d"))
    pause(page)
    assert document(page)["layers"][0]["W"] == [[pytest.approx(3, abs=1e-4)]]


def test_an_update_from_the_timeline_joins_the_run(page):
    start = examples.example("mazur") | {"training": {"optimizer": {"name": "adam", "lr": 0.1}}}
    visit(page, start, tab="train")
    take(page, "1 step", 1)
    button(page, "Trace").click()
    state(page, "state/playback", "m.seek(m.timeline.value.complete + 0.5)")
    page.locator(".update-summary button").click()
    button(page, "Train").click()
    take(page, "1 step", 3)
    np.testing.assert_allclose(document(page)["layers"][1]["W"], trained_in_python(start, 3)["layers"][1]["W"])


def test_new_weights_keep_the_initial_states(page):
    start = examples.example("tanh_rnn")
    start["layers"][0]["h0"] = [0.5, -1]
    visit(page, start, tab="train")
    button(page, "New weights").click()
    settle(page)
    layer = document(page)["layers"][0]
    assert layer["h0"] == [0.5, -1]
    assert layer["W"] != start["layers"][0]["W"]


def test_a_typed_text_is_learned_and_written_back(page):
    visit(page, "learn_text", tab="train", pace="full")
    page.get_by_label("The text to learn from").fill("<b>hi</b> " * 6)
    page.keyboard.press("Tab")
    settle(page)
    button(page, "Run").click()
    expect(page.get_by_label("What the network writes")).to_contain_text("<b>hi</b> " * 4, timeout=30_000)


def test_a_long_run_keeps_a_bounded_record(page):
    visit(page)
    kept = state(
        page,
        "model/run",
        """(() => {
          const W = Array(300).fill(Array(300).fill(0));
          const layers = [{type: "dense", activation: "linear", bias: false, W}];
          let moments = [];
          for (let step = 0; step < 3000; step++) moments = m.withMoment(moments, {step, layers});
          return [moments.length, moments.filter((moment) => moment.layers).map(({step}) => step)];
        })()""",
    )
    assert kept[0] == 300
    assert (len(kept[1]), kept[1][0], kept[1][-1]) == (66, 0, 2999)
    assert np.diff(kept[1]).max() < 600


@pytest.mark.parametrize("name", ["learn_blobs", "learn_curve", "learn_echo", "lecture", "gomez_lstm", "deep_sigmoid"])
def test_each_kind_of_picture_follows_training(page, name):
    visit(page, name, tab="train")
    picture = page.locator(".picture-card .plot")
    before = picture.screenshot()
    take(page, "1 step", 1)
    expected = backpath.trace(backpath.load(document(page))).loss
    assert read(figure(page, "train_loss")) == pytest.approx(expected, rel=0.01)
    assert picture.screenshot() != before


FAR_OFF = {"layers": [{"W": [[1]], "b": [50]}], "inputs": [[0], [1], [2]], "targets": [[0], [1], [0]]}


@pytest.mark.parametrize("network", ["lecture_rnn", FAR_OFF], ids=["sequence", "curve"])
def test_a_prediction_far_from_its_targets_is_in_view(page, network):
    visit(page, network, tab="train")
    top, bottom, room = page.locator(".picture-card .fit").evaluate("""(line) => {
      const { y, height } = line.getBBox();
      return [y, y + height, line.ownerSVGElement.height.baseVal.value];
    }""")
    assert 0 <= top < bottom <= room


def test_undo_brings_a_run_back_after_another_network_was_opened(page):
    visit(page, "learn_circles", tab="train")
    take(page, "1 epoch", 21)
    state(page, "state/document", "m.open(await m.fetchExample('learn_moons'))")
    expect(figure(page, "step")).to_have_text("0")
    button(page, "Undo").click()
    expect(figure(page, "step")).to_have_text("21")
