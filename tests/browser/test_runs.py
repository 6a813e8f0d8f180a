"""A run is never lost, stands at the right epoch, and says when it has gone wrong."""

import json
import re

import pytest
from browser.driving import document, settle, state, visit
from browser.test_train_tab import button, figure, pause, take, trained_in_python, updates
from playwright.sync_api import expect

import backpath
from backpath import examples
from backpath.train.run import train

ADAM = {"training": {"optimizer": {"name": "adam", "lr": 0.1}}}
LINE = {"layers": [{"W": [[1]]}], "inputs": [[1], [2]], "targets": [[3], [6]]}


def change(page, keys):
    """Edit the document. `keys` is JavaScript, and `n` the document."""
    state(page, "state/document", f"m.edit(((n) => ({{...n, ...{keys}}}))(m.network.value))")
    settle(page)


def set_rate(page, lr):
    page.locator(".rate input").fill(str(lr))
    page.locator(".rate input").press("Enter")


def at(page, step):
    expect(figure(page, "step")).to_have_text(str(step))


def stepped(page, count, start=0):
    for step in range(start + 1, start + count + 1):
        take(page, "1 step", step)


def reload(page):
    page.wait_for_timeout(500)
    page.reload()
    settle(page)


def test_an_edit_that_changes_no_number_keeps_the_run_and_its_memory(page):
    visit(page, examples.example("mazur") | ADAM, tab="train")
    start = document(page)
    stepped(page, 2)
    for keys in (
        "{title: 'Mine'}",
        "{source: 'Week 3'}",
        "{layers: n.layers.map((layer) => ({...layer, frozen: []}))}",
    ):
        change(page, keys)
    take(page, "1 step", 3)
    assert document(page)["layers"][1]["W"] == trained_in_python(start, 3)["layers"][1]["W"]
    assert state(page, "state/runs", "m.runs.value.map((run) => run.moments.map(({step}) => step))") == [[0, 1, 2, 3]]


@pytest.mark.parametrize("reloading", [False, True])
def test_undo_across_a_branch_returns_to_the_old_run(page, reloading):
    visit(page, "learn_spirals", tab="train")
    start = document(page)
    take(page, "1 epoch", 14)
    take(page, "1 epoch", 28)
    take(page, "Reset", 0)
    set_rate(page, 0.1)
    take(page, "1 step", 1)
    if reloading:
        reload(page)
    for name, step in [("Undo", 0), ("Undo", 0), ("Undo", 28), ("Undo", 14), ("Redo", 28)]:
        button(page, name).click()
        at(page, step)
    expect(figure(page, "epoch")).to_have_text("2")
    take(page, "1 step", 29)
    assert document(page) == trained_in_python(start, 29)


def test_a_weight_edited_by_hand_goes_on_from_its_epoch_and_can_be_undone(page):
    visit(page, examples.example("mazur") | ADAM, tab="train")
    start = document(page)
    stepped(page, 2)
    change(page, "{layers: n.layers.with(0, {...n.layers[0], b: [5, 5]})}")
    reload(page)
    at(page, 2)
    take(page, "1 step", 3)
    for _ in range(2):
        button(page, "Undo").click()
        at(page, 2)
    take(page, "1 step", 3)
    assert document(page) == trained_in_python(start, 3)


def test_a_run_set_aside_comes_back_from_the_menu(page):
    visit(page, "learn_spirals", tab="train")
    start = document(page)
    take(page, "1 epoch", 14)
    take(page, "New weights", 0)
    page.get_by_label("Layer 1: activation").select_option("relu")
    settle(page)
    page.get_by_label("Optimizer", exact=True).select_option("sgd")
    stepped(page, 1)
    reload(page)
    page.get_by_text("2 runs").click()
    page.get_by_role("button", name=re.compile("Run 1.*Adam.*14 updates")).click()
    at(page, 14)
    take(page, "1 step", 15)
    assert document(page) == trained_in_python(start, 15)


def test_the_first_weights_drawn_again_are_the_start_of_the_run(page):
    visit(page, "learn_circles", tab="train")
    take(page, "1 epoch", 21)
    for activation in ("relu", "tanh"):
        page.get_by_label("Layer 1: activation").select_option(activation)
        settle(page)
        at(page, 0)
    page.locator('[data-figure="loss"] svg').press("End")
    at(page, 21)


def test_apply_in_a_lesson_leaves_the_readers_run_alone(page):
    visit(page, "learn_spirals", tab="train")
    start = document(page)
    take(page, "1 epoch", 14)
    state(page, "state/lesson", "m.startLesson('backpropagation', 99)")
    settle(page)
    state(page, "state/playback", "m.seek(m.timeline.value.complete + 0.5)")
    page.locator(".update-summary button").click()
    state(page, "state/lesson", "m.leaveLesson(true)")
    at(page, 14)
    take(page, "1 step", 15)
    assert document(page) == trained_in_python(start, 15)


def test_another_network_of_the_same_shape_has_no_part_in_the_run(page):
    visit(page, "mazur", tab="train")
    stepped(page, 1)
    state(page, "state/document", "m.open(await m.complete({...m.network.value, inputs: [[1, 1]]}))")
    at(page, 0)
    expect(page.locator('[data-figure="loss"]')).not_to_contain_text("last run")


def test_a_run_that_the_first_release_kept_goes_on(page):
    visit(page, examples.example("mazur") | ADAM)
    start = document(page)
    trained = train(backpath.load(start), steps=3)
    now = backpath.dump(trained.network)
    moments = [
        {"step": 0, "epoch": 0, "report": {"train_loss": 0.3}, "layers": start["layers"]},
        {"step": 3, "epoch": 3, "report": {"train_loss": 0.2}, "layers": now["layers"], "state": trained.state},
    ]
    latest = {
        "data": json.dumps([now["title"], None, now["loss"], now["reduction"]]),
        "structure": state(page, "model/run", f"m.structureKey({json.dumps(now)})"),
        "moments": [moment | {"settings": ADAM} for moment in moments],
    }
    entry = {"version": 1, "documents": {"past": [], "present": now, "future": []}, "view": {"tab": "train"}}
    entry["kept"] = {"runs": {"latest": latest, "earlier": None}}
    page.evaluate("(entry) => { history.pushState(entry, ''); history.pushState(null, ''); history.back(); }", entry)
    settle(page)
    at(page, 3)
    take(page, "1 step", 4)
    assert document(page) == trained_in_python(start, 4)


def test_many_short_runs_never_push_out_a_long_one(page):
    visit(page, "mazur")
    kept = state(
        page,
        "model/runs",
        f"""(() => {{
          const network = {json.dumps(document(page))};
          let runs = [];
          for (let at = 0; at < 50; at++) runs = m.branched(runs, undefined, {{step: at ? 1 : 900}}, network);
          return runs.map(({{number}}) => number);
        }})()""",
    )
    assert kept == [1, *range(32, 51)]


def test_a_blow_up_is_told_in_the_runs_numbers_and_can_be_gone_back_from(page):
    visit(page, "learn_spirals", tab="train")
    start = document(page)
    take(page, "1 epoch", 14)
    place = button(page, "Run").bounding_box()
    expect(page.locator(".train-alert")).to_have_count(0)
    set_rate(page, 1000)
    stepped(page, 2, 14)
    good = state(page, "state/training", "m.trouble.value.best.step")
    assert 0 < good <= 14
    low = train(backpath.load(start), steps=good, report={}).report.train_loss
    before = train(backpath.load(start), steps=14)
    wild = {"name": "adam", "lr": 1000}
    high = train(before.network, state=before.state, optimizer=wild, report={}).report.train_loss
    said = page.locator(".train-alert p").text_content()
    numbers = re.search(rf"rose from (\S+) at update {good} to (\S+) at update 15\..*η = 1000", said).groups()
    assert list(map(float, numbers)) == pytest.approx([low, high], rel=0.01)
    assert button(page, "Run").bounding_box() == place

    take(page, f"Go back to update {good}", good)
    expect(page.locator(".train-alert")).to_have_count(0)
    assert document(page)["layers"] == trained_in_python(start, good)["layers"]
    button(page, "Undo").click()
    button(page, f"Go on from update {good} with η = 0.01").click()
    expect(figure(page, "step")).to_have_text(re.compile(r"^[2-9]\d|\d{3}"))
    pause(page)
    assert document(page) == trained_in_python(start, updates(page))
    assert state(page, "state/runs", "m.runs.value[0].moments.at(-1).step") == 16


TROUBLES = [
    ([0.7, 0.2, 1e-6, 1e-3], [1, 1, 1, 1], {}, None),
    ([0.7, 1.4, 0.8], [1, 1, 1], {}, None),
    ([0, 1e-30], [0, 1e-16], {}, None),
    ([9, 7, 7], [1, 1e-3, 1e-17], {}, None),
    ([0.7, 0.6, 0.69], [1, 1, 1e-12], {"l2": 1}, None),
    ([0.7, 0.6, 0.69], [1, 1, 1e-12], {}, {"best": 1, "risen": None, "dead": 2}),
    ([0.7, 0.01, 3, 0.71, 9], [1, 1, 1, 1, 0], {}, {"best": 1, "risen": 2, "dead": 4}),
    ([0.7, 90, 0.3], [1, 1, 1], {}, None),
]
"""A run's losses, gradients and settings, and the steps at which its trouble is found."""


def test_only_real_trouble_is_called_so(page):
    visit(page)
    steps = "(f) => f && {best: f.best.step, risen: f.risen?.step, dead: f.dead?.moment.step}"
    for losses, gradients, training, expected in TROUBLES:
        moments = [
            {"step": step, "report": {"train_loss": loss, "gradients": [size]}, "settings": {"training": training}}
            for step, (loss, size) in enumerate(zip(losses, gradients, strict=True))
        ]
        assert state(page, "model/trouble", f"({steps})(m.troubleIn({json.dumps(moments)}))") == expected, losses


def test_an_overflow_moves_no_button_and_its_run_is_kept(page):
    visit(page, LINE | {"training": {"optimizer": {"name": "sgd", "lr": 1e40}}}, tab="train", pace="slow")
    page.evaluate("""() => {
      window.tops = new Set();
      new MutationObserver(() => tops.add(document.querySelector(".run").getBoundingClientRect().top))
        .observe(document.body, {subtree: true, childList: true});
    }""")
    button(page, "Run").click()
    expect(page.locator(".train-alert")).to_contain_text("overflow began in")
    settle(page)
    stopped, weights = updates(page), document(page)["layers"]
    button(page, "Start again with η = 0.1").click()
    expect(page.locator('[data-figure="loss"]')).to_contain_text("last run")
    expect(figure(page, "step")).not_to_have_text("0")
    pause(page)
    assert page.evaluate("tops.size") == 1
    page.get_by_text("2 runs").click()
    page.get_by_role("button", name="Run 1").click()
    at(page, stopped)
    assert document(page)["layers"] == weights
    expect(page.locator(".train-alert")).to_contain_text("overflow began in")


def test_a_gradient_of_zero_is_drawn_at_zero(page):
    start = examples.example("learn_spirals")
    start["training"]["optimizer"]["lr"] = 1000
    visit(page, start, tab="train")
    stepped(page, 1)
    assert train(backpath.load(start), report={}).report.gradients[0] == 0
    chart = page.locator('[data-figure="gradient-size"]')
    ticks = {tick.text_content(): tick.get_attribute("y") for tick in chart.locator('[text-anchor="end"]').all()}
    height = chart.locator(".cursor circle").first.get_attribute("cy")
    assert [text for text, y in ticks.items() if abs(float(y) - float(height)) < 8] == ["0"]
    assert len(ticks) > 2


def test_an_embedded_train_tab_runs_and_can_be_come_back_to(new_page):
    page = new_page(viewport={"width": 900, "height": 640})
    visit(page, "learn_circles", tab="train", embed="true")
    expect(page.locator('[data-figure="loss"]')).to_be_in_viewport(ratio=1)
    page.locator(".ring.traced").click(force=True)
    button(page, "Back to training").click()
    set_rate(page, 0.3)
    start = document(page)
    take(page, "1 epoch", 21)
    assert start["training"]["optimizer"]["lr"] == 0.3
    assert document(page) == trained_in_python(start, 21)


def test_the_printed_solution_and_the_worksheet_take_the_step_that_the_page_would(page):
    visit(page, examples.example("mazur") | ADAM, tab="train")
    start = document(page)
    stepped(page, 3)
    expected = trained_in_python(start, 4)["layers"][1]["W"][0][0]
    button(page, "Check my work").click()
    expect(page.locator(".check-tab")).to_contain_text("update t = 4")
    expect(page.locator(".check-tab")).to_contain_text("memory before this update")
    with page.expect_response(re.compile("export/solution")) as answer:
        state(page, "panels/export/solution-page", "m.showSolution(true)")
    assert f'= {expected:.6g}"' in answer.value.text()
    with page.expect_download() as saved:
        button(page, "LaTeX").click()
    assert f"= {expected:.6g}}}" in saved.value.path().read_text()
