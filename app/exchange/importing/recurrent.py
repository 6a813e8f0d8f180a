"""PyTorch's recurrent modules and cells: unrolled, with the offer of a built-in layer for each level of a module."""

from typing import Any

import numpy as np

from .arithmetic import Rule, add
from .blocks import dropout, linear
from .tensors import Batch, Tensor, for_one_sample, join, pointwise, take
from .terms import PRODUCT, SUM, MixesSamples, Offer, Piece, Unsupported, indexed

GATES = {"rnn_tanh": [""], "rnn_relu": [""], "lstm": ["_i", "_f", "_g", "_o"], "gru": ["_r", "_u", "_n"]}
"""The order in which PyTorch packs each cell's gates."""


def batched(a: Tensor, batch: Batch | None) -> Tensor:
    return Tensor(for_one_sample(a, a.shape, batch), a.shape, batch) if batch and not a.batch else a


def step(kind: str, x: Tensor, states: list[Tensor], weights: list[Any], tag: str = "") -> list[Tensor]:
    """`weights` are w_ih, w_hh and perhaps b_ih, b_hh."""
    batch = next((one.batch for one in (x, *states) if one.batch), None)
    h, *rest = [batched(state, batch) for state in states]
    (w_ih, w_hh), (b_ih, b_hh) = weights[:2], weights[2:] or (None, None)
    new, old, units = linear(x, w_ih, b_ih), linear(h, w_hh, b_hh), h.shape[-1]

    def part(z: Tensor, at: int) -> Tensor:
        return take(z, -1, slice(at * units, (at + 1) * units))

    def line(name: str, form: str, *args: Tensor, level: int = 0) -> Tensor:
        return pointwise(form, *args, level=level).called(name + tag)

    if kind == "gru":
        new, old = new.called(f"zx{tag}"), old.called(f"zh{tag}")
        r, u = (line(name, "sigmoid({0} + {1})", part(new, at), part(old, at)) for at, name in enumerate("ru"))
        n = line("n", "tanh({0} + {1} * {2})", part(new, 2), r, part(old, 2))
        return [line("h", "(1 - {0}) * {1} + {0} * {2:1}", u, n, h, level=SUM)]
    z = add(new, old).called(f"z{tag}")
    if kind != "lstm":
        return [line("h", f"{kind.removeprefix('rnn_')}({{0}})", z)]
    i, f, g, o = (
        line(name, "tanh({0})" if name == "g" else "sigmoid({0})", part(z, at)) for at, name in enumerate("ifgo")
    )
    c = line("c", "{0} * {1:1} + {2} * {3}", f, rest[0], i, g, level=SUM)
    return [line("h", "{0} * tanh({1})", o, c, level=PRODUCT), c]


def pieces_of(kind: str, weights: list[Tensor], suffix: str) -> dict[str, Piece]:
    units = weights[1].shape[1]
    return {
        name + suffix: Piece(packed.term, slice(at * units, (at + 1) * units) if gate else None)
        for at, gate in enumerate(GATES[kind])
        for name, packed in zip((f"U{gate}", f"W{gate}", f"b{gate}", f"b_h{gate[1:]}"), weights, strict=False)
    }


def level_of(kind: str, x: Tensor, time: int, starts: list[list[Tensor]], weights: list[list[Tensor]]) -> list[Any]:
    """The outputs, and each direction's last states. `starts` and `weights` have an entry for each direction."""
    steps, runs, ends = range(x.shape[time]), [], []
    pieces, initial = dict[str, Piece](), dict[str, Any]()
    for states, own, suffix in zip(starts, weights, ("", "_rev"), strict=False):
        states = [batched(state, x.batch and x.batch.at(0)) for state in states]
        pieces |= pieces_of(kind, own, suffix)
        initial |= {f"{name}{suffix}0": state.term for name, state in zip("hc", states, strict=False)}
        outputs = {}
        for t in reversed(steps) if suffix else steps:
            states = step(kind, take(x, time, t), states, own, f"{t + 1}{suffix}")
            outputs[t] = states[0]
        runs.append(join("stack", [outputs[t] for t in steps], time))
        ends.append(states)
    out, units = join("concat", runs, -1), weights[0][1].shape[1]
    if len(x.term.shape) == 2 and all(term.kind == "constant" for term in initial.values()):
        layer = {"type": kind.split("_")[0], "units": units, "bias": len(weights[0]) > 2 and "pair"}
        layer |= {"activation": kind[4:]} if "_" in kind else {}
        layer |= {"direction": "both"} if len(runs) > 1 else {}
        layer |= {name: term.array for name, term in initial.items() if np.any(term.array)}
        out.term.offer(Offer(x.term, layer, pieces, stepwise=True, needs_steps=True))
    # A last h is read from the outputs, which leaves the built-in layer possible.
    for at, states in enumerate(ends):
        states[0] = take(take(out, time, at - 1), -1, slice(at * units, (at + 1) * units))
    return [out, ends]


def module(kind: str) -> Rule:
    def run(x: Tensor, hx: Any, params: list[Tensor], num_layers: int, **options: Any) -> list[Tensor]:
        if "batch_sizes" in options:
            raise Unsupported("a packed sequence")
        time, ways, each = int(options["batch_first"]), 1 + options["bidirectional"], 2 + 2 * options["has_biases"]
        if len(params) != num_layers * ways * each:
            raise Unsupported("proj_size")
        if not x.batch and x.shape[1 - time] == 1:
            x = Tensor(indexed(x.term, 1 - time, 0), x.shape, Batch(1 - time, 1))
        if x.batch and x.batch.axis != 1 - time:
            raise MixesSamples
        first, last = hx if kind == "lstm" else [hx], []
        for level in range(num_layers):
            places = range(level * ways, (level + 1) * ways)
            starts = [[take(state, 0, at) for state in first] for at in places]
            x = dropout(x, options["dropout"], options["train"]) if level else x
            x, ends = level_of(kind, x, time, starts, [params[at * each : (at + 1) * each] for at in places])
            last += ends
        return [x, *(join("stack", states, 0) for states in zip(*last, strict=True))]

    return run


def cell(kind: str) -> Rule:
    def run(x: Tensor, hx: Any, w_ih: Tensor, w_hh: Tensor, b_ih: Any, b_hh: Any) -> Any:
        found = step(kind, x, hx if kind == "lstm" else [hx], [w_ih, w_hh, b_ih, b_hh])
        return found if kind == "lstm" else found[0]

    return run


RULES: dict[str, Rule] = {kind: module(kind) for kind in GATES} | {f"{kind}_cell": cell(kind) for kind in GATES}
