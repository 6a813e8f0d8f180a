"""Reads PyTorch modules as a document's layers. It looks only at the objects given, and never imports PyTorch."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..engine.activations import LEAK
from ..engine.arrays import Array
from ..messages import InputError, Location, quoted

LOG_SOFTMAX = "log_softmax"
"""Stands for an activation only until the loss is known: cross-entropy takes the logarithm itself."""

ACTIVATIONS = {
    "Sigmoid": "sigmoid",
    "Tanh": "tanh",
    "ReLU": "relu",
    "LeakyReLU": "leaky_relu",
    "ELU": "elu",
    "Softplus": "softplus",
    "SiLU": "silu",
    "Softmax": "softmax",
    "LogSoftmax": LOG_SOFTMAX,
}
GATES = {"RNN": [""], "LSTM": ["_i", "_f", "_g", "_o"], "GRU": ["_r", "_u", "_n"]}
"""The order in which PyTorch packs each cell's gates."""

FIXED: dict[str, dict[str, object]] = {
    "LeakyReLU": {"negative_slope": LEAK},
    "ELU": {"alpha": 1.0},
    "Softplus": {"beta": 1.0},
    "Flatten": {"start_dim": 1, "end_dim": -1},
    **{kind: {"bidirectional": False, "proj_size": 0} for kind in GATES},
}
"""The options of which Backpath has one value only."""


def kind_of(module: object) -> str:
    """The PyTorch class whose `forward` a module runs, or "" if that is not one of PyTorch's own."""
    owner = next((cls for cls in type(module).__mro__ if "forward" in vars(cls)), None)
    return owner.__name__ if owner and owner.__module__.startswith("torch.nn.") else ""


def refusal(loc: Location, module: object, key: str, **args: Any) -> InputError:
    where = str(loc[0]) + "".join(f"[{at}]" for at in loc[1:])
    return InputError(loc, f"torch.{key}", where=where, module=type(module).__name__, **args)


def refuse_option(loc: Location, module: object, option: str, needs: object) -> InputError:
    found = getattr(module, option)
    shown = "[…]" if hasattr(found, "shape") else repr(found)
    return refusal(loc, module, "option", option=option, found=shown, needs=needs)


def numbers(given: Any) -> Array:
    return np.asarray(given.tolist(), dtype=np.float64)


def flattened(modules: Any, loc: Location = ("modules",)) -> Iterator[tuple[Location, Any]]:
    """Each module that computes something, with its place in the nested lists."""
    if getattr(modules, "_forward_hooks", None) or getattr(modules, "_forward_pre_hooks", None):
        raise refusal(loc, modules, "hooks")
    kind = kind_of(modules)
    if isinstance(modules, list | tuple | Iterator) or kind == "Sequential" or type(modules).__name__ == "ModuleList":
        for at, module in enumerate(modules):
            yield from flattened(module, (*loc, at))
    elif kind == "Dropout" and modules.training and modules.p:
        raise refusal(loc, modules, "dropout", found=quoted(modules.p))
    elif kind not in ("Identity", "Dropout"):
        for option, needs in FIXED.get(kind, {}).items():
            if getattr(modules, option) != needs:
                raise refuse_option(loc, modules, option, needs)
        yield loc, modules


def is_batch_first(modules: list[tuple[Location, Any]]) -> bool:
    recurrent = [(loc, module) for loc, module in modules if kind_of(module) in GATES]
    for loc, module in recurrent[1:]:
        if module.batch_first != recurrent[0][1].batch_first:
            raise refuse_option(loc, module, "batch_first", recurrent[0][1].batch_first)
    return not recurrent or bool(recurrent[0][1].batch_first)


def read_layers(modules: list[tuple[Location, Any]], shape: tuple[int, ...]) -> list[dict[str, Any]]:
    """`shape` is that of the inputs, as PyTorch would be given them."""
    layers: list[dict[str, Any]] = []
    seen: set[int] = set()
    for loc, module in modules:
        kind = kind_of(module)
        if kind == "Linear":
            layers.append(read_linear(module))
        elif kind in GATES:
            if module.dropout and module.training and module.num_layers > 1:
                raise refusal(loc, module, "dropout", found=quoted(module.dropout))
            layers += [read_recurrent(module, kind, level) for level in range(module.num_layers)]
        elif kind in ACTIVATIONS:
            check_activation(loc, module, len(shape), last=loc == modules[-1][0])
            apply_activation(layers, ACTIVATIONS[kind], shape[-1])
        elif not kind and hasattr(module, "forward"):
            raise refusal(loc, module, "own_forward")
        else:
            raise refusal(loc, module, "module", known=", ".join(["Linear", *GATES, *ACTIVATIONS]))
        own = {id(parameter) for parameter in module.parameters()}
        if own & seen:
            raise refusal(loc, module, "shared")
        seen |= own
    return layers


def check_activation(loc: Location, module: Any, axes: int, last: bool) -> None:
    kind = kind_of(module)
    if kind == "Softplus" and module.threshold < 20:
        raise refuse_option(loc, module, "threshold", 20)
    # Without `dim`, PyTorch takes the first axis of a tensor that has three.
    if kind.endswith("Softmax") and module.dim not in (-1, axes - 1) and (module.dim is not None or axes > 2):
        raise refuse_option(loc, module, "dim", -1)
    if kind == "LogSoftmax" and not last:
        raise InputError(loc, "torch.log_softmax")


def apply_activation(layers: list[dict[str, Any]], activation: str, features: int) -> None:
    """Give it to the Linear before it. After anything else it gets its own layer, with a frozen identity matrix."""
    if not layers or layers[-1].get("activation") != "linear":
        units = layers[-1]["units"] if layers else features
        layers.append({"units": units, "W": np.eye(units), "bias": False, "frozen": ["W"]})
    layers[-1]["activation"] = activation


def with_parameters(layer: dict[str, Any], found: dict[str, tuple[Array, bool]]) -> dict[str, Any]:
    """`found` has each parameter's numbers, and whether it trains."""
    frozen = [name for name, (_, trains) in found.items() if not trains]
    return layer | {name: value for name, (value, _) in found.items()} | {"frozen": frozen}


def read_linear(module: Any) -> dict[str, Any]:
    given = {"W": module.weight} | ({} if module.bias is None else {"b": module.bias})
    layer = {"units": module.out_features, "activation": "linear", "bias": module.bias is not None}
    return with_parameters(layer, {name: (numbers(value), value.requires_grad) for name, value in given.items()})


def read_recurrent(module: Any, kind: str, level: int) -> dict[str, Any]:
    def unpacked(name: str) -> list[tuple[Array, bool]]:
        packed = getattr(module, f"{name}_l{level}")
        return [(part, packed.requires_grad) for part in np.split(numbers(packed), len(GATES[kind]))]

    found: dict[str, tuple[Array, bool]] = {}
    for gate, from_input, from_state in zip(GATES[kind], unpacked("weight_ih"), unpacked("weight_hh"), strict=True):
        found |= {f"U{gate}": from_input, f"W{gate}": from_state}
    biases = zip(GATES[kind], unpacked("bias_ih"), unpacked("bias_hh"), strict=True) if module.bias else ()
    for gate, first, second in biases:
        # PyTorch's two biases add up, except where the reset gate multiplies one of them.
        both = first[0] + second[0], first[1] or second[1]
        found |= {"b_n": first, "b_hn": second} if gate == "_n" else {f"b{gate}": both}
    layer = {"type": kind.lower(), "units": module.hidden_size, "bias": bool(module.bias)}
    return with_parameters(layer | ({"activation": module.nonlinearity} if kind == "RNN" else {}), found)
