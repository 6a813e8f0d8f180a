"""Each block against PyTorch's own module, in values, gradients and training steps, over seeded random settings."""

import numpy as np
import pytest
from typed import BLOCKS, blocks

import backpath
from backpath import InputError


def close(found, wanted):
    np.testing.assert_allclose(found, wanted.detach().numpy(), rtol=1e-9, atol=1e-11)


def packed_attention(prefix, module):
    """Our parameters as views of PyTorch's."""

    def third(name, at):
        return lambda get: get(getattr(module, name)).chunk(3)[at]

    found = {f"{ours}_{k}": third(f"in_proj_{theirs}", at) for ours, theirs in prefix for at, k in enumerate("qkv")}
    return found | {
        f"{ours}_o": lambda get, theirs=theirs: get(getattr(module.out_proj, theirs)) for ours, theirs in prefix
    }


def plainly(**tensors):
    return {name: lambda get, tensor=tensor: get(tensor) for name, tensor in tensors.items() if tensor is not None}


def windowed(nn, pick, kind):
    axes = pick([1, 2])
    options = {"kernel_size": pick([2, 3]), "stride": pick([1, 2]), "padding": pick([0, 1])}
    if axes == 2:
        options["kernel_size"] = [options["kernel_size"], pick([2, 3])]
    options |= {} if kind == "avg_pool" else {"dilation": pick([1, 2])}
    shape = (pick([1, 3]), *[pick([6, 7]) for _ in range(axes)])
    if kind != "conv":
        module = getattr(nn, f"{kind[:3].title()}Pool{axes}d")(**options)
        return (
            {"type": kind} | options | ({"kernel_size": [options["kernel_size"]]} if axes == 1 else {}),
            shape,
            module,
            {},
        )
    options |= {"out_channels": pick([1, 2]), "bias": pick([True, False])}
    module = getattr(nn, f"Conv{axes}d")(shape[0], **options)
    return {"type": f"conv{axes}d"} | options, shape, module, plainly(W=module.weight, b=module.bias)


def normalised(nn, pick, kind):
    shape, eps = pick([(3,), (2, 4), (2, 3, 2)]), pick([1e-5, 0.1])
    if kind == "layer_norm":
        options = {
            "normalized_shape": list(shape[-pick([1, 2]) :]),
            "eps": eps,
            "elementwise_affine": pick([True, False]),
        }
        module = nn.LayerNorm(**options)
    else:
        options = {"eps": eps, "momentum": pick([0.1, 0.5]), "affine": pick([True, False])}
        module = (nn.BatchNorm2d if len(shape) == 3 else nn.BatchNorm1d)(shape[0], **options)
    return {"type": kind} | options, shape, module, plainly(gamma=module.weight, beta=module.bias)


def attending(nn, pick, kind):
    heads, bias, causal, tokens = pick([1, 2]), pick([True, False]), pick([True, False]), pick([1, 3])
    mask = nn.Transformer.generate_square_subsequent_mask(tokens).double() if causal else None
    prefix = [("W", "weight"), ("b", "bias")][: 1 + bias]
    if kind == "attention":
        options, module = (
            {"num_heads": heads, "bias": bias},
            nn.MultiheadAttention(4, heads, bias=bias, batch_first=True),
        )
        places, forward = packed_attention(prefix, module), module.forward
        module.forward = lambda x: forward(x, x, x, attn_mask=mask)[0]
    else:
        options = {"nhead": heads, "bias": bias, "dim_feedforward": 5, "norm_first": pick([True, False])}
        options["activation"] = pick(["relu", "gelu"])
        module = nn.TransformerEncoderLayer(4, dropout=0.0, batch_first=True, **options)
        places, forward = packed_attention(prefix, module.self_attn), module.forward
        for tag, linear, norm in ((1, module.linear1, module.norm1), (2, module.linear2, module.norm2)):
            named = {"W": linear.weight, "b": linear.bias, "gamma": norm.weight, "beta": norm.bias}
            places |= plainly(**{f"{name}_{tag}": tensor for name, tensor in named.items()})
        module.forward = lambda x: forward(x, src_mask=mask)
    return {"type": kind, "causal": causal} | options, (tokens, 4), module, places


def recurrent(nn, pick, kind):
    module = getattr(nn, kind.upper())(2, 3, batch_first=True, bidirectional=pick([True, True, False]))
    gates, places, forward = {"rnn": [""], "lstm": "ifgo", "gru": "run"}[kind], {}, module.forward
    for ours, theirs in [("", ""), ("_rev", "_reverse")][: 1 + module.bidirectional]:
        for at, k in enumerate(gates):
            tag = k and f"_{k}"
            for name, packed in (
                (f"U{tag}", "weight_ih"),
                (f"W{tag}", "weight_hh"),
                (f"b{tag}", "bias_ih"),
                (f"b_h{k}", "bias_hh"),
            ):
                tensor = getattr(module, f"{packed}_l0{theirs}")
                places[name + ours] = lambda get, tensor=tensor, at=at: get(tensor).chunk(len(gates))[at]
    module.forward = lambda x: forward(x)[0]
    layer = {"type": kind, "units": 3, "bias": "pair", "direction": "both" if module.bidirectional else "forward"}
    return layer, (4, 2), module, places


def embedded(nn, pick, kind):
    module = nn.Embedding(5, 3)
    return {"type": kind, "num_embeddings": 5, "embedding_dim": 3}, (pick([2, 7]),), module, plainly(E=module.weight)


CASES = dict.fromkeys(("conv", "max_pool", "avg_pool"), windowed) | dict.fromkeys(
    ("layer_norm", "batch_norm"), normalised
)
CASES |= dict.fromkeys(("attention", "transformer"), attending) | dict.fromkeys(("rnn", "lstm", "gru"), recurrent)
CASES["embedding"] = embedded


@pytest.mark.torch
@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", CASES)
def test_a_block_is_pytorchs_module(kind, seed):
    import torch

    random = np.random.default_rng([seed, *kind.encode()])
    layer, shape, module, places = CASES[kind](torch.nn, lambda among: among[random.integers(len(among))], kind)
    mode, stepped = (
        "eval" if seed % 4 == 3 else "train",
        CASES[kind] is recurrent or (CASES[kind] is attending and seed % 2),
    )
    module.double().train(mode == "train")
    layout = {"shape": shape[1:], "steps": shape[0]} if stepped else {"shape": shape}
    document = blocks([layer], **layout, samples=3, ids=5 if kind == "embedding" else None, seed=seed, mode=mode)
    network = backpath.load(document)
    assert backpath.dump(backpath.load(backpath.dump(network))) == backpath.dump(network)
    (own,) = network.layers
    assert own.parameters.keys() == places.keys()
    with torch.no_grad():
        for name, place in places.items():
            place(lambda tensor: tensor).copy_(torch.tensor(own.parameters[name]))
        for name, array in own.buffers.items():
            getattr(module, name).copy_(torch.tensor(array))
    x = (
        torch.tensor(np.array(document["inputs"])).long()
        if kind == "embedding"
        else torch.tensor(np.array(document["inputs"]), requires_grad=True)
    )

    def loss():
        module.zero_grad()
        found = ((module(x) - torch.tensor(np.array(document["targets"]))) ** 2).sum() / 2
        found.backward()
        return found

    traced, wanted = backpath.trace(network), [loss()]
    assert traced.warnings == []
    close(traced.loss, wanted[0])
    if kind != "embedding":
        close(traced.input_grads, x.grad)
    for name, place in places.items():
        close(traced.layers[0].grads[name], place(lambda tensor: tensor.grad))
    for last in (False, False, True):
        with torch.no_grad():
            for tensor in module.parameters():
                tensor -= 0.01 * tensor.grad
        wanted += [] if last else [loss()]
    trained = backpath.train(network, steps=3, optimizer={"lr": 0.01})
    close(trained.losses, torch.stack(wanted))
    for name, array in trained.network.layers[0].buffers.items():
        close(array, getattr(module, name))


def test_dropout_has_a_seeded_mask_that_changes_with_each_update_and_is_off_in_tests():
    data = {"inputs": np.ones((50, 40)), "targets": np.zeros((50, 40))}
    document = {"layers": [{"type": "dropout", "p": 0.25}], "test": data} | data
    mask = backpath.trace(backpath.load(document)).layers[0].values["mask"]
    assert set(mask.flat) == {0, 1 / 0.75}
    assert (mask == 0).mean() == pytest.approx(0.25, abs=0.04)
    assert (backpath.trace(backpath.load(document)).layers[0].values["a"] == mask).all()
    assert (backpath.trace(backpath.load(document | {"seed": 1})).layers[0].values["mask"] != mask).any()
    trained = backpath.train(backpath.load(document), steps=3, report={})
    assert trained.losses[0] == pytest.approx((mask**2).sum() / 2)
    assert len(set(trained.losses)) == 3
    assert trained.report.test_loss == backpath.trace(backpath.load(document | {"mode": "eval"})).loss == 1000


def test_one_sample_keeps_its_own_dropout_mask_in_the_triangle():
    network = backpath.load(BLOCKS["dropout"])
    totals = [backpath.bptt(network, layer=2, parameter="U", index=[0, 0], sample=n).total for n in range(2)]
    assert sum(totals) == pytest.approx(backpath.trace(network).layers[2].grads["U"][0, 0])


def test_images_and_token_ids_need_no_input_shape():
    images = {"layers": [{"type": "conv2d", "W": np.ones((1, 1, 2, 2)).tolist()}], "inputs": np.ones((2, 1, 3, 3))}
    assert backpath.trace(backpath.load(images)).layers[0].values["z"].tolist() == np.full((2, 1, 2, 2), 4).tolist()
    layers = [
        {"type": "embedding", "E": [[1, 0], [0, 1]]},
        {"type": "attention"},
        {"units": 3, "activation": "softmax"},
    ]
    tokens = {"layers": layers, "inputs": [[0, 1, 1]], "targets": [[2, None, 0]], "loss": "cross_entropy"}
    assert backpath.trace(backpath.load(tokens)).losses.shape == (1, 3)
    whole = backpath.trace(backpath.load(tokens | {"input_shape": [3], "targets": [[2, 1, 0]]}))
    assert whole.loss == pytest.approx(backpath.trace(backpath.load(tokens | {"targets": [[2, 1, 0]]})).loss)


@pytest.mark.parametrize(
    ("layer", "words"),
    [
        ({"type": "conv2d", "kernel_size": 2}, "Layer 1: “out_channels” is missing"),
        ({"type": "conv2d", "out_channels": 1, "kernel_size": 5}, "does not fit into"),
        ({"type": "conv2d", "out_channels": 1, "kernel_size": 2, "in_channels": 3}, "in_channels is 3"),
        ({"type": "conv2d", "out_channels": 1, "kernel_size": 2, "padding": "full"}, "Layer 1, padding"),
        ({"type": "conv2d", "W": [[[[1]], [[1]], [[1]]]]}, r"needs \(1, 2, 1, 1\)"),
        ({"type": "conv2d", "out_channels": 900_000, "kernel_size": 2}, "Too many parameters|too many numbers"),
        ({"type": "max_pool", "strides": 2}, "Did you mean “stride”"),
        ({"type": "attention"}, "Attention takes a sequence"),
        ({"type": "lstm", "units": 2}, "levels of lists"),
        ({"units": 2, "direction": "both"}, "has no “direction”"),
    ],
)
def test_a_block_that_does_not_fit_is_refused_by_name(layer, words):
    with pytest.raises(InputError, match=words):
        backpath.load({"layers": [layer], "input_shape": [2, 3, 3], "inputs": np.ones((1, 2, 3, 3))})


def test_a_kernels_gradient_is_explained_by_the_line_and_not_by_a_step_inside_it():
    of = {"layer": 0, "name": "W", "index": [0, 0, 0, 0], "grad": True}
    found = backpath.explain(backpath.examples.example("block_conv2d"), of=of)
    line = backpath.explain(backpath.examples.example("block_conv2d"), of=of | {"name": "z"})
    assert line.tex in [factor.tex for term in found.terms for factor in term.factors]


def test_a_dilated_window_that_is_too_large_is_named_by_its_reach():
    with pytest.raises(backpath.InputError, match=r"\(9, 9\) does not fit into \(8, 8\)"):
        blocks([{"type": "conv2d", "out_channels": 1, "kernel_size": 5, "dilation": 2}], (1, 8, 8))


def test_a_batch_of_one_leaves_the_running_statistics_alone_and_is_remarked_on():
    document = {"layers": [{"type": "batch_norm"}, {"units": 1}], "inputs": [[1], [2], [6]], "targets": [[1], [0], [1]]}
    alone, leftover = (backpath.train(document, batch_size=size, shuffle=False, steps=2) for size in (1, 2))
    assert alone.network.layers[0].buffers["running_var"] == 1
    assert leftover.network.layers[0].buffers["running_mean"] == pytest.approx(0.1 * 1.5)
    assert (["larger batch" in one for one in alone.warnings], leftover.warnings) == ([True], [])


def test_a_forgotten_flatten_is_named():
    layers = [{"type": "conv2d", "out_channels": 2, "kernel_size": 3}, {"units": 1}]
    with pytest.raises(backpath.InputError, match="put a flatten layer before it"):
        backpath.load({"layers": layers, "input_shape": [4, 4], "inputs": np.ones((2, 4, 4)), "targets": [[1], [0]]})


def test_a_convolutions_output_is_explained_by_the_sum_over_its_window():
    document = backpath.examples.example("block_conv2d")
    found = backpath.explain(document, of={"layer": 0, "name": "z", "index": [0, 1, 1, 0]})
    window = np.array(document["inputs"])[0, 0, 1:3, 0:2] * document["layers"][0]["parameters"]["W"][1][0]
    assert [term.value for term in found.terms[0].factors[0].terms] == pytest.approx(window.ravel())
    assert found.rule.startswith(r"\sum")


def test_a_two_way_cells_states_are_called_what_they_are():
    def meaning(direction, name):
        network = blocks([{"type": "lstm", "units": 1, "direction": direction}, {"units": 1}], (1,), steps=2)
        return backpath.explain(network, of={"layer": 0, "name": name, "index": [0, 1, 0]}).meaning

    assert [meaning("both", name) for name in ("h", "h_rev", "c_rev")] == [meaning("forward", name) for name in "hhc"]


def test_a_two_way_layer_is_not_advised_to_truncate_in_another_way():
    with pytest.raises(backpath.InputError, match="runs backward"):
        backpath.load(backpath.examples.example("block_bidirectional") | {"truncation": {"mode": "window", "steps": 2}})
