"""What equations mean, found without Backpath: Python runs their text on PyTorch's tensors."""

import re
from itertools import product

import numpy as np
import torch
import torch.nn.functional as F

import backpath


def tensor(numbers):
    if isinstance(numbers, list) and any(map(torch.is_tensor, numbers)):
        return torch.stack(list(map(tensor, numbers)))
    return torch.as_tensor(numbers, dtype=torch.float64)


def leaf(numbers):
    return torch.tensor(numbers, dtype=torch.float64, requires_grad=True)


def on_tensors(function):
    return lambda *args: function(*map(tensor, args))


def fold(function, **fixed):
    return lambda a, axis=None, keepdims=False: function(tensor(a), dim=axis, keepdim=keepdims, **fixed)


def extreme(of_two, of_one):
    return lambda a, b=None, **axes: fold(of_one)(a, **axes) if b is None else of_two(tensor(a), tensor(b))


SAME = "sigmoid tanh relu exp log log2 log10 sqrt sin cos tan abs sign square negative add subtract multiply divide"
FUNCTIONS = (
    {name: on_tensors(getattr(torch, name)) for name in (*SAME.split(), "maximum", "minimum", "clamp", "detach")}
    | {name: on_tensors(getattr(F, name)) for name in ("leaky_relu", "elu", "silu", "gelu")}
    | {name: getattr(F, name) for name in ("conv1d", "conv2d", "max_pool1d", "max_pool2d", "avg_pool1d", "avg_pool2d")}
    | {
        "inf": torch.inf,
        "linear": lambda a: a + 0,
        "softplus": lambda a: F.softplus(tensor(a), threshold=50),
        "power": on_tensors(torch.pow),
        "where": lambda holds, a, b: torch.where(tensor(holds) != 0, tensor(a), tensor(b)),
        "sum": fold(torch.sum),
        "mean": fold(torch.mean),
        "var": fold(torch.var, correction=0),
        "std": fold(torch.std, correction=0),
        "norm": fold(torch.linalg.vector_norm),
        "amax": fold(torch.amax),
        "amin": fold(torch.amin),
        "max": extreme(torch.maximum, torch.amax),
        "min": extreme(torch.minimum, torch.amin),
        "softmax": lambda a, axis=-1: torch.softmax(a, axis),
        "log_softmax": lambda a, axis=-1: torch.log_softmax(a, axis),
        "matmul": torch.matmul,
        "dot": lambda a, b: a @ b if a.ndim and b.ndim else a * b,
        "outer": lambda a, b: torch.outer(a.flatten(), b.flatten()),
        "concat": lambda arrays, axis=0: torch.cat(arrays, axis),
        "stack": lambda arrays, axis=0: torch.stack(arrays, axis),
        "reshape": lambda a, *shape: a.reshape(*shape),
        "flatten": torch.flatten,
        "squeeze": torch.squeeze,
        "unsqueeze": torch.unsqueeze,
        "transpose": lambda a, axes=None: a.permute(axes or list(reversed(range(a.ndim)))),
        "swapaxes": torch.swapaxes,
        "flip": lambda a, axis=None: a.flip(list(range(a.ndim)) if axis is None else axis),
        "len": len,
        "array": tensor,
        "zeros": lambda *shape: torch.zeros(*shape, dtype=torch.float64),
        "ones": lambda *shape: torch.ones(*shape, dtype=torch.float64),
        "tril": torch.tril,
        "triu": torch.triu,
        "layer_norm": lambda a, shape=None, *more, **named: F.layer_norm(a, shape or a.shape[-1:], *more, **named),
    }
)


def evaluate(text, names):
    """Each line's result by its name. The text must be Python too, but for `^` and `[t-1]`."""
    scope, results = FUNCTIONS | names, {}
    for line in re.split("[\n;]", re.sub(r"(\w+)\[t-1\]", r"\1__before", text.replace("^", "**"))):
        name, expression = map(str.strip, line.split("=", 1))
        # Adding 0 makes each line a tensor of its own, with its own gradient.
        scope[name] = results[name] = tensor(eval(expression, scope)) + 0
    return results


def gradients(loss, tensors):
    varying = {name: one for name, one in tensors.items() if one.requires_grad}
    if not loss.requires_grad:
        return {name: torch.zeros_like(one) for name, one in varying.items()}
    found = torch.autograd.grad(loss, list(varying.values()), retain_graph=True, materialize_grads=True)
    return dict(zip(varying, found, strict=True))


def assert_close(found, expected, note=""):
    expected = expected.detach().numpy() if torch.is_tensor(expected) else np.asarray(expected)
    assert np.shape(found) == expected.shape, note
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-11, err_msg=note)


def assert_graph_agrees(text, values):
    """Every line and every gradient, under a seeded upstream. Gives the document."""
    givens = {name: leaf(numbers) for name, numbers in values.items()}
    results = evaluate(text, givens)
    output = list(results.values())[-1]
    upstream = np.random.default_rng(0).uniform(0.5, 2, tuple(output.shape))
    loss = (output * tensor(upstream)).sum()
    document = {"equations": text, "values": values, "upstream": upstream.tolist()}
    trace = backpath.trace(backpath.load(document))
    assert_close(trace.loss, loss, text)
    for name, result in results.items():
        assert_close(trace.layers[0].values[name], result, f"{name} in {text}")
    for name, gradient in gradients(loss, givens | results).items():
        assert_close(trace.layers[0].grads[name], gradient, f"the gradient of {name} in {text}")
    return document


def assert_stack_agrees(document):
    """For typed layers that go step by step, and a typed loss, as `dump` writes them."""
    layers, cut, inputs = document["layers"], document.get("truncation"), leaf(document["inputs"])
    samples, steps = inputs.shape[:2]
    parameters = [{name: leaf(numbers) for name, numbers in layer["parameters"].items()} for layer in layers]
    initial = [{name: leaf([first] * samples) for name, first in layer.get("initial", {}).items()} for layer in layers]

    def output_at(sample, t):
        """The whole past is run again, and cut where the truncation says."""
        start = 0 if not cut else t - t % cut["steps"] if cut["mode"] == "chunks" else t - cut["steps"] + 1
        states = [{name: first[sample] for name, first in own.items()} for own in initial]
        for s in range(t + 1):
            x = inputs[sample, s]
            for at, layer in enumerate(layers):
                before = {f"{name}__before": h.detach() if 0 < s == start else h for name, h in states[at].items()}
                results = evaluate(layer["equations"], parameters[at] | before | {"x": x})
                states[at], x = {name: results[name] for name in states[at]}, list(results.values())[-1]
        return x

    costs = [
        evaluate(document["loss"]["equations"], {"y": output_at(sample, t), "target": tensor(target)})["C"]
        for sample, t in product(range(samples), range(steps))
        if (target := document["targets"][sample][t]) is not None
    ]
    loss = getattr(torch.stack(costs), document["reduction"])()
    trace = backpath.trace(backpath.load(document))
    assert_close(trace.loss, loss)
    assert_close(trace.input_grads, gradients(loss, {"x": inputs})["x"])
    for at, layer in enumerate(layers):
        givens = parameters[at] | {f"{name}0": first for name, first in initial[at].items()}
        for name, gradient in gradients(loss, givens).items():
            assert_close(trace.layers[at].grads[name], gradient, f"{name} in {layer['equations']}")
