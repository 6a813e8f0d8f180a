"""Writes a layer that no function of one sample at one step can be: it takes batch statistics, or runs backward.

Such a layer is given the whole batch. Between its statistics and its loops stand stages, which are such functions.
"""

from collections.abc import Iterator, Sequence

from ...engine.phases import Phase, phases
from ...engine.structures import Fold, Node, Previous, Regroup
from .lines import Scope, constant_of


def stages_of(nodes: Sequence[Node]) -> Iterator[Phase]:
    """Outside the loops, what all rows share takes turns with what each has for itself."""
    for phase in phases({node: node.rule for node in nodes}):
        if phase.direction:
            yield phase
            continue
        depth: dict[Node, int] = {}
        found: dict[tuple[int, bool], list[Node]] = {}
        for node in phase.nodes:
            before = (depth.get(arg, 0) for arg in (*node.args, *node.as_written.args))
            depth[node] = max(before, default=0) + (isinstance(node.op, Fold) and 0 in node.op.axes)
            found.setdefault((depth[node], node.rows != "shared"), []).append(node)
        yield from (Phase(found[key], 0) for key in sorted(found))


def with_whole_lines(nodes: Sequence[Node], stages: list[Phase]) -> list[Phase]:
    """The engine takes `U @ x` out of a loop. Here a part of a line goes to the last stage that can have it."""
    at = {node: number for number, stage in enumerate(stages) for node in stage.nodes}
    first_use: dict[Node, int] = {}
    for node in reversed(nodes):
        if node.args and not node.named and node.rows != "shared" and not stages[at[node]].direction:
            later = first_use.get(node, at[node])
            at[node] = at[node] if stages[later].nodes[0].rows == "shared" else later
        for arg in (*node.args, *node.as_written.args):
            first_use[arg] = min(at[node], first_use.get(arg, at[node]))
    found = (Phase([node for node in nodes if at[node] == n], stage.direction) for n, stage in enumerate(stages))
    return [stage for stage in found if stage.nodes]


def staged_lines(scope: Scope, nodes: Sequence[Node], names: dict[Node, str], x: Node, output: Node) -> Iterator[str]:
    """The function's body, up to its `return`."""
    # The script's arrays are [sample][step], whether they are read step by step or as a whole.
    scope.code |= {node: scope.code[x] for node in nodes if node.op == Regroup("sample")}
    spellings, _ = scope.needed(nodes, [*names, output])
    nodes = [node for node in nodes if not isinstance(node.op, Regroup)]
    stages = with_whole_lines(nodes, list(stages_of(nodes)))
    reads = [dict.fromkeys(arg for n in stage.nodes if n in spellings for arg in spellings[n].used) for stage in stages]
    for at, (own, direction) in enumerate(stages):
        later = {output}.union(*reads[at + 1 :])
        befores = [node for node in own if isinstance(node.op, Previous)]
        kept = [node for node in own if node in later and (node in spellings or node in befores or not node.args)]
        results = [node for node in kept if node in befores or (node not in scope.code and constant_of(node) is None)]
        named = {node: names.get(node, f"{node.line}_part") for node in own if node in names or node in results}
        named = {node: name for node, name in named.items() if node not in scope.code}
        inputs = [x, *(node for node in reads[at] if node.rows != "shared" and node in scope.code)]
        given = ", ".join(dict.fromkeys(scope[node] for node in inputs if node not in befores))
        body = list(scope.lines(own, named, [*named, *kept]))
        if own[0].rows == "shared":
            yield from body
        elif results or named:
            yield from stage_lines(scope, Phase(own, direction), given, body, results or list(named)[-1:])


def stage_lines(scope: Scope, stage: Phase, given: str, body: list[str], results: list[Node]) -> Iterator[str]:
    function = scope.variables.new({0: "each", 1: "forward", -1: "backward"}[stage.direction])
    befores = [node for node in stage.nodes if isinstance(node.op, Previous)]
    found = ", ".join(scope[node] for node in results)
    yield ""
    yield "@torch.vmap"
    if results[0].rows == "step" and not stage.direction:
        yield "@torch.vmap  # Over the steps too."
    yield f"def {function}({', '.join([given, *(scope[node] for node in befores)])}):"
    yield from (f"    {line}" for line in body)
    if stage.direction:
        states, firsts = (", ".join(scope[node.args[at]] for node in befores) for at in (0, 1))
        yield f"    return [{found}], [{states}]"
        yield ""
        yield f"[{found}] = scan({function}, [{given}], [{firsts}]{', backward=True' * (stage.direction < 0)})"
    else:
        yield f"    return {found}"
        yield ""
        yield f"{found} = {function}({given})"
