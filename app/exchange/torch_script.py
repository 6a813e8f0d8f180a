"""Writes a network as a PyTorch script, line for line from its layers' declared equations."""

from collections.abc import Iterator

import numpy as np
import orjson

from ..engine.arrays import Array, Mask
from ..engine.equations import PREVIOUS, Activation, Equation, Matrix, Product, Term
from ..engine.losses import LOSSES
from ..engine.network import Layer, Network

FUNCTIONS = {
    "sigmoid": "torch.sigmoid({})",
    "tanh": "torch.tanh({})",
    "relu": "torch.relu({})",
    "leaky_relu": "F.leaky_relu({}, 0.01)",
    "elu": "F.elu({})",
    # PyTorch takes softplus to be z itself above the threshold, which at its default of 20 is off by 2e-9.
    "softplus": "F.softplus({}, threshold=40)",
    "silu": "F.silu({})",
    "linear": "{}",
    "softmax": "torch.softmax({}, dim=-1)",
    "complement": "1 - {}",
}

COSTS = {
    "half_squared_error": "0.5 * ((y - target) ** 2).sum(dim=-1)",
    "squared_error": "((y - target) ** 2).sum(dim=-1)",
    "mean_squared_error": "((y - target) ** 2).mean(dim=-1)",
    "absolute_error": "(y - target).abs().sum(dim=-1)",
    "binary_cross_entropy": 'F.binary_cross_entropy_with_logits(z, target, reduction="none").sum(dim=-1)',
    "cross_entropy": "-(target * F.log_softmax(z, dim=-1)).sum(dim=-1)",
    "weighted_sum": "(target * y).sum(dim=-1)",
}

OPENING = '''"""A network exported from Backpath. Run it to print the loss and every gradient."""

import torch
{imports}{about}

def tensor(numbers, grad=True):
    return torch.as_tensor(numbers, dtype=torch.float64).requires_grad_(grad)

'''

FULL = """\
state = initial_state
for t in range(steps):
    {y}, state = step(inputs[:, t], state)
    costs.append({cost})"""

CHUNKS = """\
# Truncated BPTT in chunks: the state is carried on, but no gradient crosses from one chunk into the one before.
chunk = {k}
state = initial_state
for t in range(steps):
    if t > 0 and t % chunk == 0:
        state = [part.detach() for part in state]
    {y}, state = step(inputs[:, t], state)
    costs.append({cost})"""

WINDOW = """\
# Truncated BPTT in a window: the loss at each step reaches back through this many steps, its own included.
# So those steps are run again for each loss, from a state that is cut off from its past.
window = {k}
state_before = [initial_state]
for t in range(steps):
    start = max(0, t - window + 1)
    state = state_before[start]
    for s in range(start, t + 1):
        {y}, state = step(inputs[:, s], state)
    state_before.append([part.detach() for part in state])
    costs.append({cost})"""

OUTPUTS = """\
state, outputs = initial_state, []
for t in range(inputs.shape[1]):
    y, state = step(inputs[:, t], state)
    outputs.append(y)
outputs = torch.stack(outputs, dim=1)"""


def to_pytorch(network: Network) -> str:
    """A script that rebuilds the network, leaves its loss in a tensor named `loss`, and prints it and the gradients."""
    from_z = network.targets is not None and LOSSES[network.loss].after is not None
    lines = [*data(network)]
    for number, layer in enumerate(network.layers, 1):
        lines += layer_lines(layer, number, network.samples, from_z and number == len(network.layers))
    lines += step_lines(network)
    lines += output_lines(network) if network.targets is None else loss_lines(network, "z" if from_z else "y")
    body = "\n".join(lines)
    # A user's text goes into a string literal and never into a comment, which a line break would end.
    about = "".join(f"\n{key} = {network.about[key]!r}" for key in ("title", "source") if key in network.about)
    imports = "import torch.nn.functional as F\n" if "F." in body else ""
    return OPENING.format(imports=imports, about=about and about + "\n") + "\n" + body + "\n"


def literal(array: Array | Mask) -> str:
    """Every digit of an array, a row to a line unless it is short."""
    text = orjson.dumps(np.ascontiguousarray(array), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    text = text.replace(",", ", ").replace("true", "True").replace("false", "False")
    if len(text) <= 80 or array.ndim == 1:
        return text
    return "[\n    " + text[1:-1].replace("], [", "],\n    [").replace("]],\n    [[", "]],\n\n    [[") + ",\n]"


def data(network: Network) -> Iterator[str]:
    def seen(array: Array | Mask) -> str:
        return literal(array.swapaxes(0, 1) if network.recurrent else array[0])

    yield "# The data: [sample][step][feature]." if network.recurrent else "# The data: [sample][feature]."
    yield f"inputs = tensor({seen(network.inputs)})"
    if network.targets is not None:
        yield f"targets = tensor({seen(network.targets)}, grad=False)"
    if network.scored is not None:
        yield f"has_target = torch.tensor({seen(network.scored)})"


def variable(name: str) -> str:
    return name.replace(PREVIOUS, "_before")


def term_code(term: Term, number: int) -> str:
    if isinstance(term, Product):
        return f"{variable(term.left)} * {variable(term.right)}"
    parameter = f"{term.parameter}_{number}"
    return f"{variable(term.of)} @ {parameter}.T" if isinstance(term, Matrix) else parameter


def equation_code(equation: Equation, number: int) -> str:
    if isinstance(equation, Activation):
        return f"{equation.name} = {FUNCTIONS[equation.function].format(variable(equation.of))}"
    return f"{equation.name} = {' + '.join(term_code(term, number) for term in equation.terms)}"


def layer_lines(layer: Layer, number: int, samples: int, from_z: bool) -> Iterator[str]:
    cell, last = layer.cell, layer.cell.equations[-1]
    yield ""
    yield f"# Layer {number}: {layer.type}. Rows of a matrix are output units."
    for name, value in layer.parameters.items():
        yield f"{name}_{number} = tensor({literal(value)})" + ("  # frozen in training" * (name in layer.frozen))
    for name, value in layer.initial.items():
        each = literal(value) if value.ndim == 2 else f"[{literal(value)}]" + (f" * {samples}" * (samples > 1))
        yield f"{name}_{number} = tensor({each})"
    yield "\n"
    yield f"def layer_{number}({', '.join(['x', *(variable(state + PREVIOUS) for state in cell.states)])}):"
    output = last.of if from_z and isinstance(last, Activation) else last.name
    for equation in cell.equations:
        if equation is not last or not from_z or last.name in cell.states:
            yield "    " + equation_code(equation, number)
    note = f"  # The loss applies the {last.function} itself." if from_z and isinstance(last, Activation) else ""
    yield f"    return {', '.join([output, *cell.states])}{note}"
    yield ""


def step_lines(network: Network) -> Iterator[str]:
    states = [[f"{state}_{number}" for state in layer.cell.states] for number, layer in enumerate(network.layers, 1)]
    every = ", ".join(name for names in states for name in names)
    yield ""
    yield "def step(x, state):" if network.recurrent else "def network(x):"
    if network.recurrent:
        yield f"    [{every}] = state"
    for number, names in enumerate(states, 1):
        yield f"    {', '.join(['x', *names])} = layer_{number}({', '.join(['x', *names])})"
    yield f"    return x, [{every}]" if network.recurrent else "    return x"
    yield "\n"


def initial_state(network: Network) -> str:
    names = [f"{name}_{number}" for number, layer in enumerate(network.layers, 1) for name in layer.initial]
    return f"initial_state = [{', '.join(names)}]"


def output_lines(network: Network) -> Iterator[str]:
    yield f"{initial_state(network)}\n{OUTPUTS}" if network.recurrent else "outputs = network(inputs)"
    yield ""
    yield "loss = None  # The network has no targets."
    yield 'print("outputs =", outputs.tolist())'


def loss_lines(network: Network, y: str) -> Iterator[str]:
    yield f"def cost({y}, target):"
    yield f'    """The {network.loss.replace("_", " ")} of each sample."""'
    yield f"    return {COSTS[network.loss]}"
    yield "\n"
    if network.recurrent:
        cut = network.truncation
        loop = {"chunks": CHUNKS, "window": WINDOW}[cut.mode] if cut else FULL
        yield initial_state(network)
        yield "steps, costs = inputs.shape[1], []"
        yield loop.format(y=y, k=cut and cut.steps, cost=f"cost({y}, targets[:, t])")
        yield "costs = torch.stack(costs, dim=1)"
    else:
        yield "costs = cost(network(inputs), targets)"
    # The mean of no costs at all is NaN in PyTorch, and 0 in Backpath.
    reduction = network.reduction if network.scored is None or network.scored.any() else "sum"
    yield f"loss = costs{'' if network.scored is None else '[has_target]'}.{reduction}()"
    yield "loss.backward()"
    yield ""
    yield 'print("loss =", loss.item())'
    for number, layer in enumerate(network.layers, 1):
        for name in (*layer.parameters, *layer.initial):
            yield f'print("dL/d{name}_{number} =", {name}_{number}.grad.tolist())'
    yield 'print("dL/dinputs =", inputs.grad.tolist())'
