"""The baseline: a full trace in PyTorch, written for speed.

It uses float64 and one `autograd.grad` call. A cell's gates share one product, and the input's projection and the
layers above the recurrence are taken for all steps at once. Tensors are made before the clock starts.
"""

from dataclasses import dataclass

import numpy as np
import torch

import backpath

FUNCTIONS = {"sigmoid": torch.sigmoid, "tanh": torch.tanh, "linear": lambda z: z}
GATES = {"rnn": [""], "lstm": ["_i", "_f", "_o", "_g"], "gru": ["_r", "_u", "_n"]}


def leaf(array):
    return torch.tensor(np.array(array), requires_grad=True)


@dataclass
class Tensors:
    """`inputs` and `targets` are `[step · sample, unit]`."""

    layers: list
    inputs: torch.Tensor
    targets: torch.Tensor
    samples: int


def tensors_of(network: backpath.Network) -> Tensors:
    layers = []
    for layer in network.layers:
        given = layer.parameters
        if layer.type in GATES:
            stacked = {k: np.concatenate([given[k + gate] for gate in GATES[layer.type]]) for k in "UWb"}
            if "b_hn" in given:
                stacked["b_hn"] = np.concatenate([np.zeros(2 * layer.units), given["b_hn"]])
            given = stacked | {name: np.tile(state, (network.samples, 1)) for name, state in layer.initial.items()}
        function = FUNCTIONS[layer.options.get("activation", "tanh")]
        layers.append((layer.type, function, {name: leaf(array) for name, array in given.items()}))
    inputs, targets = (array.reshape(-1, array.shape[2]) for array in (network.inputs, network.targets))
    return Tensors(layers, leaf(inputs), torch.tensor(targets), network.samples)


def rnn_step(x, state, p, function):
    z = torch.addmm(x, state["h"], p["Wᵀ"])
    return {"z": z, "h": function(z)}


def lstm_step(x, state, p, function):
    z = torch.addmm(x, state["h"], p["Wᵀ"])
    units = z.shape[1] // 4
    z_gates, z_g = z.split([3 * units, units], 1)
    gates, g = torch.sigmoid(z_gates), function(z_g)
    i, f, o = gates.chunk(3, 1)
    c = torch.addcmul(f * state["c"], i, g)
    return {"z": z, "gates": gates, "g": g, "c": c, "h": o * function(c)}


def gru_step(x, state, p, function):
    units = x.shape[1] // 3
    x_gates, x_n = x.split([2 * units, units], 1)
    h_gates, z_hn = torch.addmm(p["b_hn"], state["h"], p["Wᵀ"]).split([2 * units, units], 1)
    z = x_gates + h_gates
    gates = torch.sigmoid(z)
    r, u = gates.chunk(2, 1)
    z_n = torch.addcmul(x_n, r, z_hn)
    n = function(z_n)
    return {"z": z, "gates": gates, "z_n": z_n, "n": n, "h": torch.lerp(n, state["h"], u)}


STEPS = {"rnn": rnn_step, "lstm": lstm_step, "gru": gru_step}


def forward(tensors: Tensors):
    """Each row's loss, and each layer's tensors by name. A recurrent layer's quantities are lists over the steps."""
    a, found = tensors.inputs, []
    for kind, function, p in tensors.layers:
        if kind == "dense":
            z = torch.nn.functional.linear(a, p["W"], p["b"])
            a = function(z)
            found.append({"z": z, "a": a, **p})
            continue
        state, steps = {"h": p["h0"], "c": p.get("c0")}, []
        turned = p | {"Wᵀ": p["W"].T}
        for x in torch.nn.functional.linear(a, p["U"], p["b"]).split(tensors.samples):
            state = STEPS[kind](x, state, turned, function)
            steps.append(state)
        found.append({name: [step[name] for step in steps] for name in state} | p)
        a = torch.cat(found[-1]["h"])
    return 0.5 * (a - tensors.targets).square().sum(1), found


def trace(tensors: Tensors):
    """The loss, and each layer's values and gradients."""
    losses, found = forward(tensors)
    loss = losses.sum()
    wanted = [t for layer in found for entry in layer.values() for t in (entry if type(entry) is list else [entry])]
    grads = iter(torch.autograd.grad(loss, [*wanted, tensors.inputs]))
    layers = [({}, {}) for _ in found]
    with torch.no_grad():
        for layer, (values, layer_grads) in zip(found, layers, strict=True):
            for name, entry in layer.items():
                if type(entry) is list:
                    values[name], layer_grads[name] = torch.cat(entry), torch.cat([next(grads) for _ in entry])
                else:
                    values[name], layer_grads[name] = entry, next(grads)
    return loss.item(), layers, next(grads)


def copied(network: backpath.Network) -> Tensors:
    """One sequence, copied into a batch with a sample for each step."""
    document = backpath.dump(network)
    copies = {name: document[name] * network.steps for name in ("inputs", "targets")}
    return tensors_of(backpath.load(document | copies))


def flow(tensors: Tensors):
    """‖∂C_t/∂h_s‖ of the first layer as `[t, s]`: copy t of the sequence is scored at step t only."""
    losses, found = forward(tensors)
    grads = torch.autograd.grad(losses.view(tensors.samples, -1).trace(), found[0]["h"])
    return torch.stack(grads, 1).norm(dim=2)
