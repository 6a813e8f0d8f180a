"""Gradients that vanish or explode on the way back through layers or through time, and the factor that does it."""

from collections.abc import Iterator
from itertools import pairwise
from math import exp, inf, log

import numpy as np

from ..document.address import Number
from ..engine.compile.sweep import Sweep
from ..engine.norms import norm, row_norms
from ..engine.structures import MULTIPLY, Node, Previous
from ..time.decay import decay_of
from ..time.triangle import scored_steps, sweep_of_one_loss
from .case import Case, Symptom, rounded, weights_of

VANISHED, EXPLODED = 1e-3, 50
"""What a gradient has been multiplied by, from one end to the other."""
STEEP, FADED = 0.5, 0.01
"""Where each step has its own loss, a memory that fades is usual. It is trouble if a step keeps less than `STEEP` of
the gradient, and all of them less than `FADED`."""
IN_RANGE = 1e250
FEWEST_STEPS = 4


def spine_of(case: Case) -> list[tuple[Node, bool]]:
    """The traced nodes that every path from the first weights passes, and whether weights lie before each.

    The gradient's size at two of them differs by the product of the factors between, whatever branches lie there.
    """
    nodes, reached = list[Node](), {case.graph.inputs}
    for node in case.nodes:
        starts = case.network.is_graph and not nodes and weights_of(node)
        if starts or (not isinstance(node.op, Previous) and not reached.isdisjoint(node.args)):
            reached.add(node)
            nodes.append(node)
    last_read: dict[Node | None, int] = {arg: at for at, node in enumerate(nodes) for arg in node.args}
    spine, furthest, weighted = [], last_read.get(case.graph.inputs, 0), False
    for at, node in enumerate(nodes):
        weighted = weighted or bool(weights_of(node))
        if furthest <= at and node.traced and node in case.learned:
            spine.append((node, weighted))
            weighted = False
        furthest = max(furthest, last_read.get(node, 0))
    return spine


def through_layers(case: Case) -> Iterator[Symptom]:
    # Before a gradient of 0 there is nothing to compare. What stops it is a symptom of its own.
    spine = [(node, weighted, size) for node, weighted in spine_of(case) if 0 < (size := norm(case.grads[node])) < inf]
    while spine and not spine[-1][1]:
        spine.pop()
    count = sum(weighted for _, weighted, _ in spine[1:])
    if count < 2:
        return
    steps = [(node, log(before) - log(after)) for (_, _, before), (node, _, after) in pairwise(spine)]
    sigmoids = sum(node.function == "sigmoid" for node, _ in steps)
    slopes = sum(change for node, change in steps if node in case.activations)
    total = sum(change for _, change in steps)
    if log(VANISHED) <= total <= log(EXPLODED):
        return
    first = spine[0][0]
    evidence = Number(first, int(np.abs(case.grads[first]).argmax()))
    worst, change = min(steps, key=lambda step: step[1])
    if change < total / 2 < 0 and worst not in case.activations and case.network.layers[int(worst.layer or 0)].in_full:
        # A block's step may be a normalisation or a softmax, which is neither a slope nor a weight.
        sizes = {"factor": rounded(exp(change)), "left": rounded(exp(total))}
        yield case.found("vanishing.at", evidence, True, place=case.place(worst), **sizes)
        return
    cause = "sigmoid" if sigmoids >= count else "slopes"
    key = "exploding.layers" if total > 0 else f"vanishing.{cause if slopes < total / 2 else 'weights'}"
    factors = {"slopes": slopes / count, "weights": (total - slopes) / count, "left": total}
    sizes = {name: rounded(float(np.exp(power))) for name, power in factors.items()}
    yield case.found(key, evidence, True, count=count, **sizes)


def keeping_gate(case: Case, layer: int) -> Node | None:
    """The gate that multiplies a state on its way into the same state, as an LSTM's f does."""
    for state in case.graph.states(layer):
        for kept in (node for node in case.readers[case.graph.previous[state]] if node.op == MULTIPLY):
            gate = next((arg for arg in kept.args if arg.function == "sigmoid"), None)
            if gate and state in case.readers[kept]:
                return gate
    return None


def through_time(case: Case) -> Iterator[Symptom]:
    network, graph = case.network, case.graph
    scored = scored_steps(network) if network.recurrent else []
    if not scored or (last := scored[-1]) < FEWEST_STEPS:
        return
    sweep = sweep_of_one_loss(network, last, network.scale)
    for layer in range(len(network.layers)):
        # Above a layer that reads the whole sequence, a loss reaches every step at once.
        if graph.states(layer) and graph.givens(layer) and layer > max(graph.mixes_steps, default=-1):
            yield from in_layer(case, sweep, layer, scored)


def in_layer(case: Case, sweep: Sweep, layer: int, scored: list[int]) -> Iterator[Symptom]:
    """`sweep` has only the last loss."""
    states, last = case.graph.states(layer), scored[-1]
    # It is followed only as far back as it neither rounds to 0 nor overflows.
    reached = row_norms(np.hstack([sweep.grads[state].reshape(sweep.steps, -1) for state in states]))[: last + 1]
    first = int(((reached > 1 / IN_RANGE) & (reached < IN_RANGE)).argmax())
    count, (left, by_slopes, by_weights) = last - first, decay_of(sweep, layer, states, last, first)
    parameters = [node for node in case.graph.givens(layer) if node.role == "parameter"]
    if not left or left == inf or count < FEWEST_STEPS or not parameters:
        return
    each = exp(log(left) / count)
    if not (left > EXPLODED or (left < VANISHED and scored[0] > 0) or (left < FADED and each < STEEP)):
        return
    kind, gate = "exploding" if left > 1 else "vanishing", keeping_gate(case, layer)
    sizes, how = {"left": left, "each": each}, "time"
    if by_slopes and by_weights:
        sizes |= {"slopes": by_slopes ** (1 / count), "weights": by_weights ** (1 / count)}
        how = "time_slopes" if by_slopes < by_weights < inf and left < 1 else "time_weights"
    elif gate and left < 1:
        sizes["gate"], how = float(case.values[gate].mean()), "time_gate"
    weight = Number(parameters[0], int(np.abs(case.grads[parameters[0]]).argmax()))
    about = {name: rounded(size) for name, size in sizes.items()}
    found = case.found(f"{kind}.{how}", weight, True, layer=layer + 1, count=count, name=gate and gate.name, **about)
    if not case.graph.mixes_steps:
        found.evidence["term"] = [last, first]
    yield found
