"""Editing sequences loses nothing: what a change takes out comes back."""

import math

import pytest
from browser.driving import document, paste, settle, state, visit
from playwright.sync_api import expect


def column(*values):
    return [None if value is None else [value] for value in values]


INPUTS, TARGETS = [column(1, 2, 3, 4), column(5, 6, 7, 8)], [column(0.1, 0.2, 0.3, 0.4), column(0.5, 0.6, 0.7, 0.8)]
TWO = {"layers": [{"type": "rnn", "units": 1}], "inputs": INPUTS, "targets": TARGETS}


def enter(page, box, text):
    box.fill(text)
    box.press("Enter")
    settle(page)


def box(page, label):
    return page.locator(".sequence").get_by_label(label, exact=True)


def set_steps(page, steps, within=".toolbar"):
    enter(page, page.locator(within).get_by_role("textbox", name="Steps", exact=True), str(steps))


def press(page, name):
    page.locator(".sequence").get_by_role("button", name=name).click()
    settle(page)


def reload(page):
    page.reload()
    settle(page)


def test_a_shorter_sequence_sets_the_later_steps_of_all_samples_aside(page):
    held_out = {"inputs": [column(9, 8, 7, 5)], "targets": [column(1, 0, 0, 2)]}
    visit(page, TWO | {"test": held_out}, time="sequence", below="true")
    enter(page, box(page, "Inputs"), "-1, -2")
    assert document(page)["inputs"] == [column(-1, -2), column(5, 6)]
    expect(page.locator(".sequence [role=status]")).to_contain_text("All samples now have 2 steps")
    reload(page)
    enter(page, box(page, "Inputs"), "4, 3, 2, 1")
    found = document(page)
    assert (found["inputs"], found["targets"], found["test"]) == ([column(4, 3, 2, 1), INPUTS[1]], TARGETS, held_out)
    expect(page.locator(".sequence [role=status]")).to_have_count(0)


def test_later_steps_stay_with_their_sample_and_come_back_for_a_paste(page):
    visit(page, TWO | {"inputs": [column(0, 0, 9, 9), *INPUTS], "targets": [TARGETS[1], *TARGETS]}, tab="data")
    set_steps(page, 2, ".sample-tools")
    page.locator(".sample-tools").get_by_role("button", name="Remove").first.click()
    paste(page, ":inputs:0,0,0", "1\n1\n2\n2")
    assert (document(page)["inputs"], document(page)["targets"]) == ([column(1, 1, 2, 2), INPUTS[1]], TARGETS)


def test_typed_targets_outlast_a_last_step_loss_an_edit_and_a_reload(page):
    visit(page, TWO, time="sequence", below="true")
    press(page, "The last step")
    enter(page, box(page, "Targets"), "9")
    assert document(page)["targets"] == [column(None, None, None, 9), column(None, None, None, 0.8)]
    set_steps(page, 2)
    reload(page)
    set_steps(page, 4)
    press(page, "Every step")
    assert document(page)["targets"] == [column(0.1, 0.2, 0.3, 9), TARGETS[1]]


@pytest.mark.parametrize("targets", [(None, None, None, 1), (None, 2, 3, 4), (1, None, 3, None), (1, 2, 3, 4)])
def test_fewer_steps_and_back_leaves_each_loss_where_it_was(page, targets):
    visit(page, TWO | {"targets": [column(*targets)] * 2})
    before = document(page)
    for steps in (2, 1, 2, 4):
        set_steps(page, steps)
    assert document(page) == before


def test_the_toolbar_carries_a_pattern_on(page):
    visit(page, TWO, time="sequence", below="true")
    press(page, "Sine")
    set_steps(page, 1)
    set_steps(page, 9)
    sine = column(*(round(math.sin(math.pi * t / 6), 2) for t in range(9)))
    assert document(page)["inputs"] == [sine, column(5, 6, 7, 8, 8, 8, 8, 8, 8)]
    press(page, "Noise")
    noise = document(page)["inputs"][0]
    reload(page)
    set_steps(page, 14)
    longer = document(page)["inputs"][0]
    assert longer[:9] == noise
    assert len({value for (value,) in longer[8:]}) > 3


def test_a_refused_draft_is_about_typing_and_stays_with_its_network(page):
    visit(page, TWO, time="sequence", below="true")
    enter(page, box(page, "Inputs"), "1, two")
    expect(page.locator(".sequence [role=alert]")).to_contain_text("Line 1, number 2")
    expect(page.locator(".sequence [role=alert]")).not_to_contain_text("paste")
    state(page, "state/document", "m.open({...m.network.value, title: 'Another'})")
    expect(box(page, "Inputs")).to_have_value("1, 2, 3, 4")
    expect(page.locator(".sequence [role=alert]")).to_have_count(0)
