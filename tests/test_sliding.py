"""A picture's channels, heads, tokens and sliding windows."""

import numpy as np
import pytest
from test_flow import ask, by_name, flow
from typed import graph, numbers

import backpath


@pytest.mark.parametrize(
    ("call", "image", "kernel"),
    [
        ("conv2d(X, K)", (4, 5), (2, 3)),
        ("conv2d(X, K, stride=2, padding=1)", (2, 5, 5), (3, 2, 3, 3)),
        ("conv2d(X, K, dilation=2)", (2, 2, 5, 5), (3, 2, 2, 2)),
        ("conv2d(X, K, groups=2)", (4, 3, 3), (4, 2, 2, 2)),
        ("conv2d(X, K, groups=3)", (3, 3, 3), (3, 1, 2, 2)),
        ("conv1d(X, K, padding=1)", (2, 6), (3, 2, 3)),
        ("max_pool2d(X, 3, stride=1, padding=1)", (2, 4, 4), None),
        ("avg_pool2d(X, 2)", (2, 4, 4), None),
    ],
)
def test_the_uses_of_a_pixel_or_weight_add_up_to_its_gradient(call, image, kernel):
    shapes = {"X": image} | ({"K": kernel} if kernel else {})
    document = graph(f"Y = {call}\nL = sum(Y * Y)", **numbers(1, **shapes))
    grads = backpath.trace(backpath.load(document)).layers[0].grads
    for name, shape in shapes.items():
        at = [min(1, size - 1) for size in shape]
        found = flow(document, folded=True, sheets=[1] * 6, of={"layer": 0, "name": name, "index": at})
        nodes = by_name(found)
        uses, other = nodes["Y"]["window"]["uses"], nodes.get("X" if name == "K" else "K")
        assert sum(use["upstream"] * use["slope"] for use in uses) == pytest.approx(grads[name][*at])
        assert nodes[name]["grad"] == pytest.approx(grads[name][tuple(at[:-2])].ravel())
        assert all(use["slope"] == other["value"][use["met"]] for use in uses if use["met"] >= 0)
        assert all(use["upstream"] == nodes["Y"]["grad"][use["place"]] for use in uses if use["place"] >= 0)


def test_a_layer_gives_one_samples_uses_and_its_two_kinds_of_channel():
    layers = [{"type": "conv2d", "out_channels": 3, "kernel_size": 2}, {"type": "flatten"}, {"units": 1}]
    document = {"layers": layers, "inputs": numbers(2, x=(2, 2, 3, 3))["x"], "targets": [[0], [1]]}
    found = [flow(document, sample=sample, sheets=[1, 9]) for sample in (0, 1)]
    assert [(one["kind"], one["of"], one["at"]) for one in found[0]["stacks"]] == [
        ("channel", "x", 1),
        ("channel", "z", 2),
    ]
    total = sum(use["share"] for one in found for use in by_name(one)["z"]["window"]["uses"])
    assert total == pytest.approx(backpath.trace(backpath.load(document)).layers[0].grads["W"][2, 1, 0, 0])


@pytest.mark.parametrize("kind", [{"type": "attention", "num_heads": 2}, {"type": "transformer", "nhead": 2}])
@pytest.mark.parametrize(("vocabulary", "words"), [(list("abc"), list("cabb")), (None, list("1234"))])
def test_a_head_is_labelled_with_the_samples_tokens(kind, vocabulary, words):
    layers = [{"type": "embedding", "num_embeddings": 3, "embedding_dim": 4}, kind | {"causal": True}]
    document = {"layers": layers, "inputs": [[0, 0, 1, 2], [2, 0, 1, 1]]}
    document |= {"data": {"vocabulary": vocabulary}} if vocabulary else {}
    found = flow(document, layer=1, sample=1, sheets=[1, 1])
    nodes = by_name(found)
    assert found["stacks"][nodes["A"]["stacks"][0]]["kind"] == "head"
    assert [nodes[name]["tokens"] for name in "SAQZ"] == [[words, words]] * 2 + [[words, []]] * 2
    assert "tokens" not in nodes["W_q"]
    assert nodes["A"]["value"] == pytest.approx(
        np.ravel(backpath.trace(backpath.load(document)).layers[1].values["A"][1][1])
    )


def test_a_graphs_tokens_follow_their_axes():
    document = graph("S = Q @ K.T", **numbers(3, Q=(2, 2), K=(2, 2)))
    assert by_name(flow(document | {"tokens": {"Q": ["a", "b"]}}))["S"]["tokens"] == [["a", "b"], []]
    assert ask(document | {"tokens": {"Q": "ab"}})[0] == 422


@pytest.mark.parametrize(
    ("tokens", "cause"),
    [({"K": ["a"]}, "1 name for K, which has 2 rows"), ({"c": ["a"]}, "c, which has 0 rows"), ({"S": ["a"]}, "S")],
)
def test_tokens_that_fit_no_given_are_refused(tokens, cause):
    document = graph("S = c * Q @ K.T", c=2, **numbers(3, Q=(2, 2), K=(2, 2)))
    with pytest.raises(backpath.InputError, match=cause):
        backpath.load(document | {"tokens": tokens})


def test_a_folded_line_has_its_window_and_what_that_gives():
    values = numbers(4, X=(3, 3), K=(2, 2))
    document = graph("Y = tanh(conv2d(X, K))\nL = sum(Y * Y)", **values)
    nodes = by_name(flow(document, folded=True, sheets=[]))
    window, x, k = nodes["Y"]["window"], np.array(values["X"]), np.array(values["K"])
    assert window["gives"] == pytest.approx([(x[i : i + 2, j : j + 2] * k).sum() for i, j in np.ndindex(2, 2)])
    assert window["slopes"][3] == pytest.approx(k.ravel())
    assert sum(use["share"] for use in window["uses"]) == pytest.approx(nodes["K"]["grad"][0])
    skip = graph("Y = conv2d(X, K, padding='same') + X", **values)
    assert "window" not in by_name(flow(skip, folded=True, sheets=[]))["Y"]


def test_a_grouped_convolutions_kernel_turns_with_its_result():
    document = graph("Y = conv2d(X, K, groups=2)", **numbers(4, X=(4, 3, 3), K=(4, 2, 2, 2)))
    nodes = by_name(flow(document, folded=True, sheets=[]))
    assert nodes["K"]["stacks"][0] == nodes["Y"]["stacks"][0] != nodes["X"]["stacks"][0]


def test_a_large_images_window_covers_the_cells_that_stand_for_its_pixels():
    document = graph("Y = conv2d(X, K)", **numbers(5, X=(60, 60), K=(4, 4)))
    window = by_name(flow(document, sheets=[]))["Y"]["window"]
    # Every second row and column is drawn: 29 × 29 cells of Y, and 30 × 30 of X.
    assert window["reads"][2 * 29 + 3] == [30 * row + column for row in (2, 3) for column in (3, 4)]
