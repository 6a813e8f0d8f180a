"""Goes through an exported graph, running it for what is constant and translating the rest."""

import operator
from functools import cache
from inspect import Parameter, signature
from typing import Any

import torch
from torch.fx import Node
from torch.fx.node import map_arg
from torch.utils._pytree import tree_leaves

from ...messages import InputError
from . import arithmetic, arranging, blocks, losses, recurrent
from .attending import offer_attention
from .capture import source_at, tensors_of
from .tensors import Tensor, reshape, swap
from .terms import MixesSamples, Term, Unsupported, constant

RULES = arithmetic.RULES | arranging.RULES | blocks.RULES | recurrent.RULES | losses.RULES
BY_SHAPE = ("zeros_like", "ones_like", "full_like", "empty_like", "new_zeros", "new_ones", "new_full", "new_empty")
RANDOM = ("rand", "normal", "bernoulli", "uniform", "multinomial", "poisson", "exponential")


def name_of(node: Node) -> str:
    name = getattr(node.target, "__name__", str(node.target)).split(".")[0]
    return name if name.startswith("__") else name.removesuffix("_")


def mutates(node: Node) -> bool:
    schema = getattr(node.target, "_schema", None)
    return bool(schema and schema.arguments and (alias := schema.arguments[0].alias_info) and alias.is_write)


def calls_of(node: Node) -> list[tuple[str, str]]:
    """Each call of a module that a node is in, from the outside in: a key for the call, and the module's path."""
    stack = node.meta.get("nn_module_stack", {}).items()
    return [(key, path[6:]) for key, (path, _) in stack if path.split(".")[0] == "model"]


def refusal(node: Node, key: str, detail: str = "") -> InputError:
    name = name_of(node)
    place, calls = node.meta.get("custom", {}).get("source"), calls_of(node)
    module = ".".join(filter(None, ["model", calls[-1][1]])) if calls else "loss"
    operation = f"{name} ({detail})" if detail else name
    return InputError(("model",), key, operation=operation, module=module, where=source_at(place))


@cache
def wanted_by(rule: arithmetic.Rule) -> tuple[list[str], bool]:
    found = signature(rule).parameters
    return list(found)[1:], any(one.kind is Parameter.VAR_KEYWORD for one in found.values())


def kind_of(value: Any) -> str:
    dtype = getattr(value, "dtype", torch.float64)
    return "float" if dtype.is_floating_point else "bool" if dtype is torch.bool else "int"


class Walk:
    """`held` has the nodes that depend on the inputs, targets or parameters. All others are constants."""

    def __init__(
        self, program: Any, model: Any, data: list[tuple[Any, Tensor]], samples: int, pooled: str | None
    ) -> None:
        """`pooled` is how the loss is known to pool the samples."""
        self.model, self.samples = model, samples
        # If that is not known, a 2 is likelier to be a half than the number of samples.
        self.mean_over = samples if pooled == "mean" or (not pooled and samples > 2) else 0
        self.real: dict[Node, Any] = {}
        self.held: dict[Node, Any] = {}
        self.views: dict[Node, Node] = {}
        """The nodes that share the memory of their first argument, and so change when it does."""
        self.seen: dict[Node, tuple[Any, Any]] = {}
        self.names: dict[Node, str] = {}
        self.buffers: dict[Node, Tensor] = {}
        self.nodes: list[Node] = list(program.graph.nodes)
        self.read_givens(program, iter(data))

    def read_givens(self, program: Any, data: Any) -> None:
        names = {id(one): name for name, one in (*self.model.named_parameters(), *self.model.named_buffers())}
        own = tensors_of(self.model)
        tensors: dict[int, Tensor] = {}
        for node, spec in zip(self.nodes, program.graph_signature.input_specs, strict=False):
            if spec.target is None:
                real, self.held[node] = next(data)
            elif (real := own.get(spec.target.removeprefix("model."))) is None:
                real, self.names[node] = program.constants[spec.target], "c"
            else:
                name, array, shape = names[id(real)], real.detach().double().numpy().copy(), tuple(real.shape)
                kind = spec.kind.name.lower()
                term = Term("", (), shape, kind=kind, name=name, array=array, frozen=not real.requires_grad)
                found = tensors.setdefault(id(real), Tensor(term, shape))
                (self.held if kind == "parameter" else self.buffers)[node], self.names[node] = found, name
            self.real[node] = real.detach().clone()

    def is_held(self, node: Node) -> bool:
        return self.is_held(self.views[node]) if node in self.views else node in self.held

    def value(self, node: Node) -> Any:
        if not self.is_held(node):
            real = self.real[node]
            if not isinstance(real, torch.Tensor):
                return real
            return Tensor(constant(real.double().numpy(), self.names.get(node, "")), tuple(real.shape))
        if node not in self.views:
            return self.held[node]
        base = self.value(self.views[node])
        if mutates(node):
            return base
        if node not in self.seen or self.seen[node][0] is not base:
            self.seen[node] = base, self.translate(node)
        return self.seen[node][1]

    def arguments(self, node: Node) -> dict[str, Any]:
        schema = node.target._schema.arguments
        given = dict(zip((one.name for one in schema), node.args, strict=False)) | node.kwargs
        return {one.name: given.get(one.name, one.default_value) for one in schema}

    def translate(self, node: Node) -> Any:
        """What cannot be translated is refused only if the loss needs it."""
        name = name_of(node)
        read: Any = (lambda one: self.buffers.get(one) or self.value(one)) if name == "batch_norm" else self.value
        operands: list[Any] = [read(one) for one in node.all_input_nodes]
        if trouble := next((one for one in operands if isinstance(one, Exception)), None):
            return trouble
        try:
            found = operands[0][node.args[1]] if node.target is operator.getitem else self.apply(node, read)
            if isinstance(found, Unsupported):
                raise found
        except Unsupported as lack:
            return refusal(node, "torch.operation", str(lack))
        except MixesSamples as mixing:
            return mixing
        waiting, calls = [one.term for one in tree_leaves(found) if isinstance(one, Tensor)], calls_of(node)
        while waiting:
            if (term := waiting.pop()).module is None and term.args:
                term.module = calls[-1][1] if calls else ""
                waiting += term.args
        return found

    def apply(self, node: Node, read: Any) -> Any:
        if (rule := RULES.get(name := name_of(node))) is None:
            raise Unsupported
        given: dict[str, Any] = dict(map_arg(self.arguments(node), read))
        if name not in arithmetic.OF_LOSSES and any(getattr(one, "pooled", None) for one in tree_leaves(given)):
            raise MixesSamples
        first, result = given.pop(next(iter(given))), node.meta["val"]
        kinds = [kind_of(self.real[one]) for one in node.all_input_nodes]
        about = {
            "shape": [tuple(one.shape) for one in result] if isinstance(result, list | tuple) else tuple(result.shape),
            "samples": self.samples,
            "mean_over": self.mean_over,
            "kinds": (kinds[0], kind_of(result)),
            "masks": "bool" in kinds,
        }
        wanted, takes_all = wanted_by(rule)
        return rule(first, **{k: v for k, v in (given | about).items() if k in wanted or (takes_all and k in given)})

    def write(self, node: Node, new: Any, by: Node) -> None:
        """An operation in place changes the tensor that its argument is a view of."""
        if node.op == "placeholder" and node in self.names:
            raise refusal(by, "torch.keeps_state", self.names[node])
        if node not in self.views:
            self.held[node] = new
            return
        base, name = self.views[node], name_of(node)
        if mutates(node) or isinstance(new, Exception) or name in arranging.COPIES:
            pass
        elif name in arranging.RESHAPES:
            new = reshape(new, tuple(self.real[base].shape))
        elif name in ("t", "transpose"):
            new = swap(new, *node.args[1:])
        elif name in ("select", "slice"):
            at = self.arguments(node)
            part = at["index"] if name == "select" else slice(at["start"], at["end"], at["step"])
            old = self.value(base)
            new = old if isinstance(old, Exception) else arranging.written_into(old, at["dim"], part, new)
        else:
            raise refusal(by, "torch.operation", f"in place, after {name}")
        self.write(base, new, by)

    def visit(self, node: Node) -> None:
        name, sources = name_of(node), node.all_input_nodes
        if name.startswith("_assert"):
            return
        if node.op != "call_function" or not (hasattr(node.target, "_schema") or node.target is operator.getitem):
            self.real[node], self.held[node] = None, refusal(node, "torch.operation")
            return
        held = name not in BY_SHAPE and any(map(self.is_held, sources))
        found = refusal(node, "torch.random") if name.startswith(RANDOM) else None
        if mutates(node) and (held or found):
            self.write(sources[0], found or self.translate(node), node)
        elif mutates(node) and sources[0] in self.buffers and "num_batches_tracked" not in self.names[sources[0]]:
            raise refusal(node, "torch.keeps_state", self.names[sources[0]])
        if any(self.real[one] is None for one in sources):
            self.real[node], self.held[node] = None, self.translate(node)
            return
        args, kwargs = map_arg((node.args, node.kwargs), self.real.__getitem__)
        self.real[node] = real = node.target(*args, **kwargs)
        if "empty" in name:
            real.zero_()
        if hint := next((self.names[one] for one in sources if one in self.names and not held), None):
            self.names[node] = hint
        if sources and shares_memory(real, self.real[sources[0]]):
            self.views[node] = sources[0]
        elif held or found:
            self.held[node] = found or self.translate(node)

    def close(self, path: str, nodes: list[Node]) -> None:
        """Name the result of a module's call after the module."""
        module, inside = self.model.get_submodule(path), set(nodes)
        results = [self.value(one) for one in nodes if one in self.real and not inside.issuperset(one.users)]
        sources = {
            self.value(one)
            for node in nodes
            for one in node.all_input_nodes
            if one not in inside and self.is_held(one) and not isinstance(self.value(one), list)
        }
        inputs = [one for one in sources if isinstance(one, Tensor) and one.term.varies]
        leaf = next(module.children(), None) is None
        for one in inputs:
            one.term.closes = one.term.closes or not leaf
        for result in results:
            if (
                not isinstance(result, Tensor)
                or not result.term.args
                or not (result.term.module or "").startswith(path)
            ):
                continue
            term = result.term
            term.closes = term.closes or not leaf
            if leaf or not term.name:
                term.name, term.module = term.name or ("a" if leaf else "y"), path
            offer_attention(module, result, inputs)

    def run(self) -> Tensor:
        """Raises `MixesSamples`."""
        open_calls: dict[tuple[str, str], list[Node]] = {}
        with torch.no_grad():
            for node in (node for node in self.nodes if node.op != "placeholder"):
                calls = calls_of(node)
                for call in [call for call in reversed(open_calls) if call not in calls]:
                    self.close(call[1], open_calls.pop(call))
                for call in calls:
                    open_calls.setdefault(call, []).append(node)
                if node.op != "output":
                    self.visit(node)
        found = self.value(self.nodes[-1].all_input_nodes[-1])
        if isinstance(found, Exception):
            raise found
        assert isinstance(found, Tensor)
        return found


def shares_memory(result: Any, source: Any) -> bool:
    mine, theirs = (
        {one.untyped_storage().data_ptr() for one in tree_leaves(side) if isinstance(one, torch.Tensor)}
        for side in (result, source)
    )
    return bool(mine & theirs - {0})
