"""Writes a network or a graph as a PyTorch script, line for line from its equations."""

from collections.abc import Iterator
from itertools import groupby

from ...engine.arrays import Array, Mask
from ...engine.compile.readout import as_seen
from ...engine.graph import Graph
from ...engine.network import Network
from ...engine.structures import Node, Place, Previous, Regroup, passes_back
from .lines import Scope, literal
from .loops import scan_text, unroll_text
from .names import Variables
from .stages import staged_lines

OPENING = '''"""Exported from Backpath. Run it to print the loss and every gradient."""

import torch
{imports}{about}

def tensor(numbers):
    return torch.tensor(numbers, dtype=torch.float64, requires_grad=True)

'''

DEFINITIONS = {
    "constant(": """
def constant(numbers):
    return torch.tensor(numbers, dtype=torch.float64)

""",
    "gradient(": '''
def gradient(given):
    """PyTorch leaves None where the loss does not depend on a tensor."""
    return (torch.zeros_like(given) if given.grad is None else given.grad).tolist()

''',
}
"""Each is written if the script calls it."""

OWN_NAMES = ("title", "source", "tensor", "gradient", "print", "loss", "upstream")
"""What a graph's script needs for itself. In a network's, users' names are local or end in their layer's number."""


def to_pytorch(network: Network) -> str:
    """A script that rebuilds the network, leaves its loss in a tensor named `loss`, and prints it and the gradients."""
    if network.fault:
        raise network.fault
    body = "\n".join(graph_lines(network) if network.is_graph else Script(network).lines())
    # A user's text goes into a string literal and never into a comment, which a line break would end.
    about = "".join(f"\n{key} = {network.about[key]!r}" for key in ("title", "source") if key in network.about)
    imports = "import torch.nn.functional as F\n" if "F." in body else ""
    definitions = "".join(text for call, text in DEFINITIONS.items() if call in body)
    return OPENING.format(imports=imports, about=about and about + "\n") + definitions + "\n" + body + "\n"


def nodes_of(graph: Graph, layer: Place) -> list[Node]:
    return [node for node in graph.nodes if node.layer == layer]


def lines_among(nodes: list[Node]) -> dict[Node, str]:
    """The names of the nodes that are whole lines of the equations."""
    return {node: node.name for node in nodes if node.named and node.layer is not None and node.line}


def fixed_among(nodes: list[Node]) -> dict[Node, str]:
    """The names of what is given but never trained: running statistics, and dropout's masks as they were drawn."""
    return {node: node.name if node.named else "mask" for node in nodes if node.role in ("buffer", "mask")}


def given_lines(network: Network, variables: dict[Node, str]) -> Iterator[str]:
    for node, variable in variables.items():
        array = network.given(node)
        if node.role in ("buffer", "mask"):
            rows = array.reshape(-1, *node.shape)
            yield f"{variable} = constant({literal(as_seen(node, rows, network.steps))})"
            continue
        numbers = literal(array)
        if node.role == "state" and array.shape == node.shape:
            numbers = f"[{numbers}]" + f" * {network.samples}" * (network.samples > 1)
        frozen = isinstance(node.layer, int) and node.name in network.layers[node.layer].frozen
        yield f"{variable} = tensor({numbers})" + "  # frozen in training" * frozen


def backward_lines(graph: Graph, printed: dict[str, str]) -> Iterator[str]:
    """`printed` gives the variables whose gradients to print, by their labels."""
    varying = set(graph.previous.values())
    for node in graph.nodes:
        passing = (arg for at, arg in enumerate(node.args) if passes_back(node.rule, at))
        if node.role in ("parameter", "inputs") or not varying.isdisjoint(passing):
            varying.add(node)
    yield "loss.backward()" if graph.loss in varying else "# No gradient reaches anything that is given."
    yield ""
    yield 'print("loss =", loss.item())'
    yield from (f'print("dL/d{label} =", gradient({variable}))' for label, variable in printed.items())


def graph_lines(network: Network) -> Iterator[str]:
    graph, variables, nodes = network.graph, Variables(OWN_NAMES), nodes_of(network.graph, 0)
    givens = {node: variables.new(node.name) for node in graph.parameters}
    every = givens | {node: variables.new(name) for node, name in fixed_among(nodes).items()}
    scope, names = Scope(variables, every, nodes), lines_among(nodes)
    yield from given_lines(network, every)
    yield ""
    yield from scope.lines(nodes, names, list(names))
    yield ""
    output = scope[graph.output]
    if not network.has_loss:
        yield "loss = None  # The output is an array, and has no upstream gradient."
        yield f'print("outputs =", {output}.tolist())'
        return
    if graph.targets:
        yield f"upstream = constant({literal(network.given(graph.targets)[0, ...])})"
        yield f"loss = (upstream * {output}).sum()"
    else:
        yield f"loss = {output}" + ".sum()" * bool(graph.output.shape)
    yield from backward_lines(graph, {node.name: variable for node, variable in givens.items()})


class Script:
    """Each layer, and the loss, is a function of one sample, which `torch.vmap` runs on all."""

    def __init__(self, network: Network) -> None:
        self.network, self.graph = network, network.graph
        self.layers = [nodes_of(self.graph, at) for at in range(len(network.layers))]
        functions = (f"{kind}_{at + 1}" for kind in ("layer", "step") for at in range(len(self.layers)))
        variables = Variables(functions)
        self.labels = {
            node: f"{node.name}_{at + 1}" for at in range(len(self.layers)) for node in self.graph.givens(at)
        }
        self.givens = {node: variables.new(label) for node, label in self.labels.items()}
        fixed = fixed_among(list(self.graph.nodes)).items()
        suffixes: dict[Place, int] = {at: at + 1 for at in range(len(self.layers))}
        self.givens |= {node: variables.new(f"{name}_{suffixes.get(node.layer, 0)}") for node, name in fixed}
        self.logits = self._logits()
        self.staged = {*self.graph.runs_backward, *self.graph.mixes_samples}

    def _logits(self) -> Node | None:
        """The argument of a last sigmoid or softmax whose logarithm the loss takes. The loss is given that instead."""
        last = self.graph.outputs[-1]
        over_steps = getattr(last.op, "axis", 0) == 1 and last.rows != self.graph.output.rows
        taken = any(last.args[:1] and last.args[0] in node.args for node in self.graph.scoring)
        return last.args[0] if last.function in ("sigmoid", "softmax") and taken and not over_steps else None

    def lines(self) -> Iterator[str]:
        yield from self._data()
        for at in range(len(self.layers)):
            yield from self._layer(at)
        yield from self._network()
        if self.graph.losses:
            yield from self._loss(self.graph.losses)
        else:
            yield from ("outputs = network(inputs)", "", "loss = None  # The network has no targets.")
            yield 'print("outputs =", outputs.tolist())'

    def _data(self) -> Iterator[str]:
        network, graph = self.network, self.graph

        def seen(array: Array | Mask, stepped: bool) -> str:
            return literal(array.swapaxes(0, 1) if stepped else array[0])

        yield "# The data: [sample][step][feature]." if network.stepped else "# The data: [sample][feature]."
        inputs = network.inputs.reshape(*network.inputs.shape[:2], *graph.nodes[0].shape)
        yield f"inputs = tensor({seen(inputs, network.stepped)})"
        if network.targets is not None and graph.targets:
            targets = network.targets.reshape(*network.targets.shape[:2], *graph.targets.shape)
            yield f"targets = constant({seen(targets, graph.output.rows == 'step')})"
        if network.scored is not None:
            yield f"has_target = torch.tensor({seen(network.scored, graph.output.rows == 'step')})"

    def _givens_of(self, layer: Place) -> dict[Node, str]:
        return {node: variable for node, variable in self.givens.items() if node.layer == layer}

    def _masks_of(self, layer: Place) -> list[str]:
        """Those that differ by sample, and so are arguments of the function."""
        return [name for node, name in self._givens_of(layer).items() if node.role == "mask" and node.rows != "shared"]

    def _layer(self, at: int) -> Iterator[str]:
        graph, nodes, states, givens = self.graph, self.layers[at], self.graph.states(at), self._givens_of(at)
        variables, names, output, note = Variables(givens.values()), lines_among(nodes), nodes[-1], ""
        output = output.args[0] if isinstance(output.op, Regroup) else output
        x = self.layers[at - 1][-1] if at else graph.nodes[0]
        arguments = {x: variables.new("X" if at in graph.reads_sequence else "x")}
        for state in states:
            before = graph.previous[state]
            arguments[before] = variables.new(f"{state.name}_{'before' if before.op == Previous() else 'after'}")
        if self.logits and at == len(self.layers) - 1:
            output, note = self.logits, f"  # The loss applies the {graph.outputs[-1].function} itself."
            names = {node: name for node, name in names.items() if node is not graph.outputs[-1] or node in states}
        scope = Scope(variables, givens | arguments, nodes)
        yield ""
        yield f"# Layer {at + 1}: {self.network.layers[at].type}."
        yield from given_lines(self.network, givens)
        yield "\n"
        if at in self.staged:
            yield f"def layer_{at + 1}({arguments[x]}):"
            yield '    """Takes the whole batch."""'
            yield from (line and f"    {line}" for line in staged_lines(scope, nodes, names, x, output))
            yield f"    return {scope[output]}{note}"
        else:
            yield "@torch.vmap" + "  # The function is written for one sample, and this runs it on each." * (at == 0)
            yield f"def layer_{at + 1}({', '.join([*arguments.values(), *self._masks_of(at)])}):"
            yield from (f"    {line}" for line in scope.lines(nodes, names, [*names, output]))
            yield f"    return {', '.join(scope[node] for node in (output, *states))}{note}"
        yield ""

    def _network(self) -> Iterator[str]:
        graph, cut, calls = self.graph, self.network.truncation, list[str]()
        recurrent = {at for at in range(len(self.layers)) if graph.states(at)}
        yield ""
        if recurrent - self.staged:
            yield unroll_text(cut, tells_step=bool(graph.masks)) + "\n\n"
        if recurrent & self.staged:
            yield scan_text(cut) + "\n\n"

        def goes_by_step(at: int) -> bool:
            return graph.outputs[at].rows == "step" and at not in self.staged

        for by_step, group in groupby(range(len(self.layers)), goes_by_step):
            layers = list(group)
            if by_step and not recurrent.isdisjoint(layers):
                name = f"step_{layers[0] + 1}" if graph.mixes_steps else "step"
                yield from self._step(name, layers)
                firsts = (self.givens[graph.previous[state].args[1]] for at in layers for state in graph.states(at))
                calls.append(f"unroll({name}, x, [{', '.join(firsts)}])")
                continue
            for at in layers:
                function = f"torch.vmap(layer_{at + 1})" if by_step else f"layer_{at + 1}"
                calls.append(f"{function}({', '.join(['x', *([] if at in self.staged else self._masks_of(at))])})")
        yield "def network(x):"
        yield from (f"    x = {call}" for call in calls)
        yield "    return x"
        yield "\n"

    def _step(self, name: str, layers: list[int]) -> Iterator[str]:
        """A window runs a whole stack again, so the layers that go step by step take each step together."""
        variables = Variables([*self.givens.values(), *(f"layer_{at + 1}" for at in layers)])
        carried = [[variables.new(f"{state.name}_{at + 1}") for state in self.graph.states(at)] for at in layers]
        every = ", ".join(variable for own in carried for variable in own)
        yield f"def {name}(x, state{', t' * bool(self.graph.masks)}):"
        yield f"    [{every}] = state"
        for at, own in zip(layers, carried, strict=True):
            masks = (f"{mask}[:, t]" for mask in self._masks_of(at))
            yield f"    {', '.join(['x', *own])} = layer_{at + 1}({', '.join(['x', *own, *masks])})"
        yield f"    return x, [{every}]"
        yield "\n"

    def _loss(self, losses: Node) -> Iterator[str]:
        network, graph, givens = self.network, self.graph, self._givens_of("loss")
        variables, masks = Variables(givens.values()), self._masks_of("loss")
        assert graph.targets
        nodes = [node for node in graph.nodes if node in graph.scoring]
        names = lines_among(nodes)
        wanted = [*names, losses]
        arguments = {self.logits or graph.output: variables.new("z" if self.logits else "y")}
        arguments[graph.targets] = variables.new("target")
        if self.logits:
            nodes, names = [*dict.fromkeys([graph.outputs[-1], graph.output]), *nodes], {graph.output: "y"} | names
        scope = Scope(variables, givens | arguments, nodes)
        yield from (f"{line}\n\n" for line in given_lines(network, givens))
        yield "@torch.vmap"
        yield f"def cost({', '.join([*arguments.values(), *masks])}):"
        if isinstance(network.loss, str):
            yield f'    """The {network.loss.replace("_", " ")} of one sample."""'
        yield from (f"    {line}" for line in scope.lines(nodes, names, wanted))
        yield f"    return {scope[losses]}"
        yield "\n"
        rows = "[has_target]" if network.scored is not None else ".flatten(0, 1)" * (graph.output.rows == "step")
        if network.scored is None or network.scored.any():
            yield f"costs = cost({', '.join(array + rows for array in ('network(inputs)', 'targets', *masks))})"
            yield f"loss = costs.{network.reduction}()"
        else:
            yield "loss = network(inputs)[has_target].sum()  # Nothing has a target, so this is 0."
        printed = {label: self.givens[node] for node, label in self.labels.items()}
        yield from backward_lines(graph, printed | {"inputs": "inputs"})
