"""The triangle, its terms, the Jacobians and truncation of typed cells, against PyTorch."""

from functools import reduce
from itertools import product

import numpy as np
import pytest
from test_bptt import close
from test_bptt_term import assert_adds_up, explained, near
from typed import CELLS, ENTROPY, HINGE, LAYERS, NETWORKS, SQUARE, VECTOR, layer, network

import backpath
from backpath import InputError
from backpath.time.jacobian_sizes import jacobians
from backpath.time.tables import bptt
from backpath.time.truncation import compare_truncation

pytest.importorskip("torch")
from reference_cells import Unrolled

pytestmark = pytest.mark.torch

AWKWARD = {
    "from_parameters_alone": layer(
        "M = W @ W.T / sum(W^2)\nk = sigmoid(s)\nh = k * h[t-1] + tanh(M @ h[t-1] + exp(g) * x)",
        W=SQUARE,
        s=(),
        g=VECTOR,
    ),
    "twice_in_one_operation": layer("z = (w * w) * h[t-1] + outer(w, w) @ x\nh = tanh(z) + w", w=VECTOR, unused=VECTOR),
    "three_states": layer(
        "a = tanh(W @ c[t-1] + x)\nb = k * b[t-1] + a[t-1] * a\nc = tanh(b + c[t-1])\ny = c * a + v * b[t-1]",
        {"a": [0.1, 0.4]},
        W=SQUARE,
        k=(),
        v=VECTOR,
    ),
    "matrix_state": layer(
        "S = d * S[t-1] + outer(V @ x, x)\ny = S @ (Q @ x)", {"S": [[0.1, 0], [0.3, 1]]}, d=(), V=SQUARE, Q=SQUARE
    ),
    "row_of_a_tensor": layer("h = tanh(T[0] @ x + T[1] @ h[t-1] + T[1, 0])", {"h": [[0.5, 0], [1, -1]]}, T=(2, 2, 2)),
    "detached": layer("h = tanh(W @ h[t-1] + x * detach(W @ h[t-1] + 1))", W=SQUARE),
}
RNN = {"type": "rnn", "units": 2}
PLAIN = layer("h = tanh(b + A @ h[t-1] + B @ x)", A=SQUARE, B=SQUARE, b=VECTOR)
CASES = {name: network([cell], steps=4) for name, cell in (CELLS | AWKWARD).items()}
CASES |= {name: NETWORKS[name] for name in ("stacked", "chunks", "window")}
CASES["steadied"] = network([layer("h = softmax(W @ h[t-1] + U @ x)", W=SQUARE, U=SQUARE)], loss=ENTROPY)
CASES["under_a_delay"] = network([PLAIN, CELLS["delay"], LAYERS["skip"]], steps=4, loss=HINGE)
CASES["over_attention"] = network([LAYERS["attention"], CELLS["tied"]], steps=4)
every_case = pytest.mark.parametrize("document", CASES.values(), ids=CASES)


def stepwise_layers(loaded):
    return [at for at in range(len(loaded.layers)) if at not in loaded.graph.mixes_steps]


def sizes(tables):
    """Norms over all but the two step axes, of tables that are `[sample, t, s, …]`."""
    return np.sqrt(sum((table**2).reshape(*table.shape[:3], -1).sum(axis=(0, 3)) for table in map(np.array, tables)))


@every_case
def test_tables_terms_and_chains(document):
    loaded = backpath.load(document)
    samples, last = [Unrolled(document, sample) for sample in range(loaded.samples)], loaded.steps - 1
    for at in stepwise_layers(loaded):
        cell = loaded.layers[at].cell
        flows = {
            name: [loaded.scale * one.gradients([step[at][0][name] for step in one.results]) for one in samples]
            for name in (cell.output, *cell.states)
        }
        for t, rows in ((None, slice(None)), (last - 1, last - 1)):
            found = bptt(loaded, layer=at, t=t)
            close(found.flow, sizes([flows[cell.output]])[rows])
            if others := [flows[name] for name in cell.states if name != cell.output]:
                close(found.cell_flow, sizes(others)[rows])

        for name, value in loaded.layers[at].parameters.items():
            shares = loaded.scale * np.array(
                [one.gradients([step[name] for step in one.copies[at]]) for one in samples]
            )
            terms, asked = shares.sum(axis=0), {"layer": at, "parameter": name}
            close(bptt(loaded, **asked).terms, sizes([[terms]]))
            close(bptt(loaded, **asked, sample=1, t=last).terms, sizes([shares[1:]])[last])
            for index in np.ndindex(value.shape):
                close(bptt(loaded, **asked, index=index).terms, terms[:, :, *index])
            for index, s in product({min(every := list(np.ndindex(value.shape))), max(every)}, (0, last - 1, last)):
                found = explained(loaded, name, index, last, s, at, 1)
                assert found.value == near(terms[last, s, *index])
                assert_adds_up(loaded, found)
                assert found.chain or s == last or not any(above.cell.states for above in loaded.layers[at:])
                if found.chain:
                    multiplied = reduce(np.dot, (link.values for link in found.chain.links))
                    assert found.chain.scale * multiplied.item() == near(shares[1, last, s, *index])


@pytest.mark.parametrize("mode", ["chunks", "window"])
@pytest.mark.parametrize("name", [name for name in CASES if name != "over_attention"])
def test_a_truncated_gradient_is_the_sum_of_the_kept_terms(name, mode):
    document = CASES[name] | {"truncation": {"mode": mode, "steps": 2}}
    loaded = backpath.load(document)
    samples, traced = [Unrolled(document, sample) for sample in range(loaded.samples)], backpath.trace(loaded)
    t, s = np.indices([loaded.steps] * 2)
    kept = t // 2 == s // 2 if mode == "chunks" else t - s < 2
    for parameter in loaded.layers[0].parameters:
        terms = loaded.scale * sum(one.gradients([step[parameter] for step in one.copies[0]]) for one in samples)
        effect = compare_truncation(loaded, layer=0, parameter=parameter)
        close(effect.full, terms.sum(axis=(0, 1)))
        close(effect.truncated, terms[kept].sum(axis=0))
        close(traced.layers[0].grads[parameter], effect.truncated)


@every_case
def test_jacobians_of_a_sample_and_of_the_batch(document):
    loaded = backpath.load(document)
    found = jacobians(loaded, sample=1, matrices=True)
    parts = [(part.layer, part.name) for part in found.state]
    assert {*parts} == {(at, name) for at, one in enumerate(loaded.layers) for name in one.cell.states}
    each = np.array([[Unrolled(document, n).jacobian(step, parts) for step in range(loaded.steps)] for n in (0, 1)])
    close(found.matrices, each[1])
    batch, own = jacobians(loaded, sample=None), sum(part.units for part in found.state if part.layer == found.layer)
    close(batch.sizes, np.linalg.norm(each, 2, axis=(2, 3)).max(axis=0))
    if own < each.shape[2]:
        close(batch.own_sizes, np.linalg.norm(each[..., :own, :own], 2, axis=(2, 3)).max(axis=0))
    if batch.weight_share:
        close(batch.weight_share * batch.slope_share, batch.sizes if batch.own_sizes is None else batch.own_sizes)


@pytest.mark.parametrize(
    ("name", "matrices", "plain"),
    [
        ("under_a_delay", ["A"], True),
        ("tied", ["W"], False),
        ("residual", ["W"], False),
        ("peephole", ["W_i", "W_g", "W_o"], False),
        ("matrix_state", [], False),
    ],
)
def test_recurrent_matrices_and_plain_cells_are_told_by_their_equations(name, matrices, plain):
    found = jacobians(backpath.load(CASES[name]))
    assert (list(found.spectral_radius), found.weight_share is not None) == (matrices, plain)


def test_each_use_of_a_tied_matrix_names_the_number_that_it_multiplies():
    found = explained(backpath.load(network([CELLS["tied"]], samples=1)), "W", (0, 1), 2, 1)
    read = [(term.factors[1].of["name"], term.factors[1].of["index"]) for term in found.terms]
    assert read == [("inputs", [0, 1, 1]), ("h", [0, 0, 0])]


@pytest.mark.parametrize("reader", ["attention", "pooled"])
def test_below_a_layer_that_reads_the_whole_sequence_there_are_jacobians_but_no_triangle(reader):
    document = network([RNN, LAYERS[reader]], truncation={"mode": "chunks", "steps": 2})
    loaded = backpath.load(document)
    for ask in (lambda: bptt(loaded), lambda: explained(loaded, "W", (0, 0), 2, 1)):
        with pytest.raises(InputError, match="Layer 2 reads the whole sequence"):
            ask()
    alone = backpath.load({"layers": document["layers"][:1], "inputs": document["inputs"]})
    close(jacobians(loaded, matrices=True).matrices, jacobians(alone, matrices=True).matrices)
    close(compare_truncation(loaded, parameter="W").truncated, backpath.trace(loaded).layers[0].grads["W"])


def test_a_root_of_a_negative_number_is_not_called_an_overflow():
    loaded = backpath.load(network([layer("h = sqrt(w * h[t-1] + x - 9)", w=VECTOR)]))
    for ask in (bptt, jacobians, lambda given: explained(given, "w", (0,), 2, 1)):
        with pytest.raises(InputError) as refused:
            ask(loaded)
        assert refused.value.message == backpath.trace(loaded).domain_error["message"]
