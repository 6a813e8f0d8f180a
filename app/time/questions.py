"""What every question about time shares: which layer, sample and parameter it is about."""

from dataclasses import fields
from typing import Any

from ..document.address import Index, require_loss
from ..document.schema import Schema, place, suggestion
from ..engine.network import Network
from ..measure.trace import trace
from ..messages import InputError, Location, quoted


class AboutLayer(Schema):
    layer: Index | None = None
    """Counted from 0. Left out, the first recurrent layer."""

    def layer_in(self, network: Network) -> int:
        if not network.recurrent:
            raise InputError(("network",), "bptt.error.not_recurrent")
        check_apart(network)
        if self.layer is None:
            return next(at for at in range(len(network.layers)) if network.graph.states(at))
        if self.layer >= len(network.layers):
            raise InputError(("layer",), "error.no_such_layer", found=self.layer, last=len(network.layers) - 1)
        return self.layer


def check_apart(network: Network) -> None:
    """Time is taken apart sample by sample, and from each step to the one before."""
    if mixing := network.graph.mixes_samples:
        raise InputError(("network",), "error.mixes_samples", layer=mixing[0] + 1)
    if backward := network.graph.runs_backward:
        raise InputError(("network",), "error.runs_backward", layer=backward[0] + 1)


def check_position(name: str, found: int | None, count: int, counted: str) -> None:
    if found is not None and found >= count:
        raise InputError((name,), f"bptt.error.no_such_{counted}", name=name, found=found, last=count - 1)


def check_parameter(network: Network, layer: int, parameter: str | None) -> None:
    known = list(network.layers[layer].parameters)
    if parameter is not None and parameter not in known:
        loc, hint = ("parameter",), suggestion(parameter, known)
        raise InputError(loc, "error.unknown_value", place=place(loc), found=quoted(parameter), hint=hint)


def check_stepwise(network: Network, layer: int, loc: Location = ("layer",)) -> None:
    """A triangle needs a loss at each step that reaches the layer's other steps through states alone."""
    require_loss(network)
    check_apart(network)
    mixing = network.graph.mixes_steps
    if mixing and (mixing[-1] >= layer or network.graph.output.rows != "step"):
        raise InputError(loc, "bptt.error.mixes_steps", layer=mixing[-1] + 1)


def check_defined(network: Network) -> None:
    """For when numbers are not finite: after the like of log(−1), that is no overflow, and no ∞."""
    if found := trace(network).domain_error:
        raise InputError(("network",), found["message"]["key"], **found["message"]["args"])


def written(answer: Any) -> dict[str, Any]:
    """A dataclass as JSON, without the fields that do not apply."""
    return {field.name: value for field in fields(answer) if (value := getattr(answer, field.name)) is not None}
