"""The pictures of convolution, pooling and attention: their arithmetic is redone from the printed numbers."""

import math

import numpy as np
import pytest
from browser.driving import read, settle, state
from browser.test_graph_view import cell, draw, go_to, grid
from playwright.sync_api import expect
from typed import graph, numbers


def line(page):
    """The terms under the picture, each as its factors, and their printed sum."""
    parts = page.locator(".graph-working .part").all()
    *terms, (total,) = ([read(number) for number in part.locator("b").all()] for part in parts)
    assert sum(map(math.prod, terms)) == pytest.approx(total, rel=5e-3)
    return terms, total


def under(page, marks, name, shape, suffix=""):
    """The entries of an array that lie within some marks."""
    boxes = page.locator(marks).evaluate_all("(all) => all.map((one) => one.getBoundingClientRect().toJSON())")
    found = set()
    for index in np.ndindex(shape):
        box = cell(page, f"0:{name}:{','.join(map(str, index))}{suffix}").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        found |= {index for one in boxes if one["left"] < x < one["right"] and one["top"] < y < one["bottom"]}
    return found


def test_playback_slides_the_window_forward_and_adds_up_a_weights_gradient_backward(page):
    draw(page, "csc413_convolution")
    x, k, y = grid(page, "X", (4, 4)), grid(page, "K", (2, 2)), grid(page, "Y", (3, 3))
    gradient = read(cell(page, "0:K:0,0:grad"))
    go_to(page, 6)
    assert under(page, ".window.now", "X", (4, 4)) == {(1, 2), (1, 3), (2, 2), (2, 3)}
    assert line(page) == (np.stack([x[1:3, 2:].ravel(), k.ravel()], 1).tolist(), y[1, 2])
    assert [cell(page, f"0:Y:{at}").text_content().strip() for at in ("1,2", "2,0")] == ["3", "?"]
    so_far = 0
    for place, index in enumerate(np.ndindex(3, 3)):
        go_to(page, 11 + place)
        (before, (_, pixel)), total = line(page)
        assert (before, pixel) == ([so_far], x[index])
        so_far = total
    assert so_far == gradient == 2


def test_a_weight_lights_the_pixels_that_it_met_and_a_pixel_the_outputs_that_saw_it(page):
    draw(page, "csc413_convolution", select="0:K:0,1:grad")
    assert under(page, ".window.met", "X", (4, 4)) == {(row, column + 1) for row, column in np.ndindex(3, 3)}
    assert line(page) == ([[1, 0], [2, 1], [-1, 0], [1, 1]], read(cell(page, "0:K:0,1:grad")))
    cell(page, "0:X:1,1:grad").click()
    settle(page)
    expect(page.locator(".ring.comes")).to_have_count(4)
    assert line(page) == ([[1, 1], [2, 2]], 5)


def test_a_pool_marks_the_pixels_that_get_the_gradient(page):
    image = [[1, 5, 2, 0], [3, 4, 1, 7], [9, 0, 2, 2], [1, 1, 0, 1]]
    draw(page, graph("Y = max_pool2d(X, 2)", X=image) | {"upstream": [[1, 2], [3, 4]]})
    routed = set(zip(*np.nonzero(grid(page, "X", (4, 4), ":grad")), strict=True))
    assert under(page, ".window.chosen", "X", (4, 4), ":grad") == routed == {(0, 1), (1, 3), (2, 0), (2, 2)}


def test_one_channel_shows_at_a_time_and_the_selection_turns_to_its_own(page):
    values = numbers(1, X=(2, 3, 3), K=(3, 2, 2, 2), b=3)
    draw(page, graph("Y = conv2d(X, K, b)\nL = sum(Y * Y)", **values), select="0:K:2,1,0,0:grad")
    expect(cell(page, "0:Y:2,0,0")).to_be_visible()
    assert line(page)[1] == read(cell(page, "0:K:2,1,0,0:grad"))
    page.get_by_label("Channel of X shown").select_option("0")
    expect(cell(page, "0:K:2,0,1,1")).to_be_visible()
    expect(cell(page, "0:X:1,0,0")).to_have_count(0)
    assert read(cell(page, "0:X:0,1,2")) == pytest.approx(values["X"][0][1][2], rel=5e-3)


def beside(page, key):
    """The tokens that label a cell's row and its column."""
    box = cell(page, key).bounding_box()
    labels = page.locator(".graph-figure .token").evaluate_all(
        "(all) => all.map((one) => ({ text: one.textContent.trim(), ...one.getBoundingClientRect().toJSON() }))"
    )
    row = [one for one in labels if 0 < one["y"] + one["height"] / 2 - box["y"] < box["height"] and one["x"] < box["x"]]
    column = [
        one for one in labels if 0 < one["x"] + one["width"] / 2 - box["x"] < box["width"] and one["y"] < box["y"]
    ]
    return max(row, key=lambda one: one["x"])["text"], max(column, key=lambda one: one["y"])["text"]


def test_attentions_grids_are_labelled_with_the_tokens_and_keep_them_through_an_edit(page):
    draw(page, "csc413_attention")
    state(page, "state/document", "m.editNumber({layer: 0, name: 'Q', index: [0, 0]}, 0.5)")
    settle(page)
    assert [beside(page, key) for key in ("0:S:1,0", "0:A:0,2:grad")] == [("sat", "the"), ("cat", "sat")]
    a, above, below = grid(page, "A", (2, 3)), grid(page, "A", (2, 3), ":grad"), grid(page, "S", (2, 3), ":grad")
    assert below == pytest.approx(a * (above - (a * above).sum(1, keepdims=True)), abs=0.01)


def test_an_opened_attention_layer_shows_one_head_by_the_samples_tokens(page):
    layers = [{"type": "embedding", "num_embeddings": 3, "embedding_dim": 4}, {"type": "attention", "num_heads": 2}]
    data = {"vocabulary": ["the", "cat", "sat"]}
    draw(page, {"layers": layers, "inputs": [[2, 0, 1]], "data": data}, cell="1,0")
    page.get_by_label("Head shown").select_option("1")
    scores, weights = (np.array([read(cell(page, f"1:{name}:0,1,0,{at}")) for at in range(3)]) for name in "SA")
    assert weights == pytest.approx(np.exp(scores) / np.exp(scores).sum(), abs=0.01)
    assert beside(page, "1:A:0,1,0,2") == ("sat", "cat")
    page.get_by_role("button", name="Whole layer").click()
    expect(cell(page, "1:Q:0,1,0,0")).to_have_count(1)
