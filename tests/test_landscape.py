"""The loss on a grid of two weights."""

import numpy as np
import pytest
from typed import NETWORKS

import backpath
from backpath import examples


def axis(name, *index, layer=0, range=(-1, 2), **more):
    return {"of": {"layer": layer, "name": name, "index": index, **more}, "range": range}


def test_a_valley_is_its_formula(api):
    body = {"network": examples.example("narrow_valley"), "across": axis("u"), "up": axis("v", range=(0, 1))}
    answer = api.post("/api/landscape", body).json()
    u, v = np.meshgrid(np.linspace(-1, 2, 61), np.linspace(0, 1, 61))
    np.testing.assert_allclose(answer["losses"], u**2 / 10 + 12 * v**2, atol=1e-12)


@pytest.mark.parametrize("network", [examples.example("gomez_lstm"), NETWORKS["stacked"], NETWORKS["tied"]])
def test_each_point_is_the_loss_with_those_two_weights(api, network):
    layer = network["layers"][0]
    arrays = layer.get("parameters", layer)
    name = next(name for name in arrays if name[0] in "UW")
    body = {"network": network, "across": axis(name, 0, 0), "up": axis(name, 0, 1), "resolution": 3}
    answer = api.post("/api/landscape", body).json()
    for j, i in np.ndindex(3, 3):
        moved = arrays | {name: [[answer["across"][i], answer["up"][j]], *arrays[name][1:]]}
        layers = [layer | ({"parameters": moved} if "parameters" in layer else moved), *network["layers"][1:]]
        assert answer["losses"][j][i] == pytest.approx(backpath.trace(backpath.load(network | {"layers": layers})).loss)


def test_where_the_loss_is_undefined_it_is_nan(api):
    network = {"equations": "f = log(x) + y", "values": {"x": 1, "y": 0}}
    body = {"network": network, "across": axis("x", range=(-1, 1)), "up": axis("y", range=(0, 1)), "resolution": 2}
    assert api.post("/api/landscape", body).json()["losses"] == [["NaN", 0], ["NaN", 1]]


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"up": axis("W", 0, 0)}, "landscape.same"),
        ({"up": axis("z", 0, 0)}, "landscape.not_a_parameter"),
        ({"up": axis("b", 0, grad=True)}, "landscape.not_a_parameter"),
        ({"network": {"layers": [{"units": 2}], "inputs": [[1, 2]]}}, "error.no_targets"),
        (
            {
                "network": {
                    "layers": [{"units": 1000}, {"units": 900}, {"units": 1, "activation": "sigmoid"}],
                    "data": {"set": "moons"},
                },
                "resolution": 61,
            },
            "landscape.too_large",
        ),
    ],
)
def test_refusals(api, changes, key):
    body = {"network": examples.example("mazur"), "across": axis("W", 0, 0), "up": axis("W", 0, 1)} | changes
    assert api.post("/api/landscape", body).json()["detail"][0]["message"]["key"] == key
