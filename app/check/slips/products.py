"""The slips that put a wrong number into a product: a factor, a unit, a scale, or a sum for its activation."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ...engine.arrays import Array
from ...engine.scalars import ACTIVATIONS
from ...engine.structures import ADD, MULTIPLY, Apply, Node, Previous, Product, Read
from ..spots import Site
from ..varying.variation import View
from .slip import Equations, Nested, Slip, instead, source

ONE = np.ones(())
Found = Callable[[View], Array]


def in_factors(equations: Equations, node: Node) -> Iterator[Slip]:
    """In a product of two numbers, or a sum of such."""

    def own_value(at: int, view: View) -> Array:
        return view[node.args[at]] * view.share(node, at, {1 - at: ONE})

    for at, arg in enumerate(node.args):
        if arg is not node.args[1 - at]:
            habit, share = Nested((node.op == MULTIPLY, at)), Site("share", node, at)
            yield equations.slip("wrong_factor", share, instead(partial(own_value, at)), source(arg), habit)
        if before := before_activation(arg):
            yield from z_for_a(equations, node, at, before)
        if is_weight(equations, node, at):
            yield from wrong_unit(equations, node, at)


def before_activation(node: Node) -> Found | None:
    """If a node is an activation's output, however rearranged: what it would be without the activation."""
    op = node.op
    if node.function in ACTIVATIONS and node.function != "linear":
        return lambda view: view[node.args[0]]
    if isinstance(op, Previous) and node.args[0].function and (state := before_activation(node.args[0])):
        return partial(a_step_before, node, op.direction, state)
    parts = {at: before_activation(arg) for at, arg in enumerate(node.args)} if isinstance(op, Read) else {}
    if any(parts.values()):
        return lambda view: view.value(node, {at: part(view) for at, part in parts.items() if part}).copy()
    return None


def a_step_before(previous: Node, direction: int, state: Found, view: View) -> Array:
    whole, samples = view.whole, view.varied.network.samples
    if direction > 0:
        return np.concatenate([whole[previous][:samples], state(whole)[:-samples]])[view.rows]
    return np.concatenate([state(whole)[samples:], whole[previous][-samples:]])[view.rows]


def z_for_a(equations: Equations, node: Node, at: int, before: Found) -> Iterator[Slip]:
    forward = instead(lambda view: view.value(node, {at: before(view)}))
    backward = instead(lambda view: view.share(node, 1 - at, {at: before(view)}))
    there = equations.slip("z_for_a.forward", Site("value", node), forward, node)
    back = equations.slip("z_for_a.gradient", Site("share", node, 1 - at), backward, source(node.args[1 - at]))
    yield from (back, there, equations.there_and_back(there, back, "z_for_a.both"))


def in_difference(equations: Equations, node: Node) -> Iterator[Slip]:
    """The error of a loss that is typed, as in `y - target`."""

    def value(at: int, before: Found, view: View) -> Array:
        return view.value(node, {at: before(view)})

    for at, arg in enumerate(node.args if equations.at == "loss" or equations.network.is_graph else ()):
        if (before := before_activation(arg)) and node.args[1 - at].role in ("targets", "parameter"):
            yield equations.slip("z_for_a.loss", Site("value", node), instead(partial(value, at, before)), node, None)


def is_weight(equations: Equations, node: Node, at: int) -> bool:
    """In a graph the data are parameters too. Of two such factors, one with fewer axes is taken for the data."""
    own, other = source(node.args[at]), source(node.args[1 - at])
    data = equations.network.is_graph and other.role == "parameter" and len(own.shape) < len(other.shape)
    return own.role == "parameter" and not data and other.role != "constant"


def receiver(equations: Equations, node: Node) -> Node | None:
    """The unit whose weighted sum a product is part of: its activation or, if it has none, the sum."""
    total = node
    while further := [user for user in equations.users[total] if user.op == ADD and user.shape == node.shape]:
        total = further[0]
    activation = next((user for user in equations.users[total] if user.function in ACTIVATIONS), None)
    found = activation or (total if isinstance(node.op, Product) or total is not node else None)
    return found if found and found.rows == node.rows else None


def wrong_unit(equations: Equations, node: Node, at: int) -> Iterator[Slip]:
    sender = node.args[1 - at]

    def slip(key: str, activation: Found) -> Slip:
        share = instead(lambda view: view.share(node, at, {1 - at: ONE}, view.grad(node) * activation(view)))
        return equations.slip(key, Site("share", node, at), share, source(node.args[at]))

    def by_own_number(view: View) -> Array:
        """A unit whose number the layer before does not reach has no such gradient."""
        found = view[sender][:, : node.size]
        return np.pad(found, [(0, 0), (0, node.size - found.shape[1])], constant_values=np.nan)

    if unit := receiver(equations, node):
        yield slip("wrong_unit.receiving", lambda view: view[unit])
    if (
        unit
        and isinstance(node.op, Product)
        and sender.size > 1
        and (unit.shape, unit.rows) == (sender.shape, sender.rows)
    ):
        share = instead(lambda view: view.share(node, at, {1 - at: view[unit]}))
        yield equations.slip("wrong_unit.layer", Site("share", node, at), share, source(node.args[at]))
    if isinstance(node.op, Product) and len(sender.shape) == len(node.shape) == 1 and sender.size > 1:
        yield slip("wrong_unit.index", by_own_number)


def scale_in(equations: Equations, node: Node) -> int | None:
    """Which argument is attention's 1/√d, if any. It is known by its root beside a product, or by the softmax after."""
    for at in (0, 1) if node.op == MULTIPLY else (1,) if node.op == Apply("divide") else ():
        scale, scores = node.args[at], node.args[1 - at]
        if scale.size == 1 < scores.size and scale.rows == "shared":
            is_product = isinstance(source(scores).op, Product)
            in_product = is_product or any(isinstance(user.op, Product) for user in equations.users[node])
            if (scale.function == "sqrt" and in_product) or (is_product and goes_to_softmax(equations, node)):
                return at
    return None


def in_scaling(equations: Equations, node: Node) -> Iterator[Slip]:
    if (at := scale_in(equations, node)) is not None:
        yield from unscaled(equations, node, at, "no_scale", lambda _: ONE)
        yield from unscaled(equations, node, at, "no_scale.root", lambda view: view[node.args[at]] ** 2)


def goes_to_softmax(equations: Equations, node: Node) -> bool:
    """Straight, or through a mask."""
    users = equations.users[node]
    masked = [last for user in users if user.op in (ADD, Apply("where")) for last in equations.users[user]]
    return any(user.function in ("softmax", "log_softmax") for user in (*users, *masked))


def unscaled(equations: Equations, node: Node, at: int, key: str, scale: Found) -> Iterator[Slip]:
    forward = instead(lambda view: view.value(node, {at: scale(view)}))
    backward = instead(lambda view: view.share(node, 1 - at, {at: scale(view)}))
    there = equations.slip(key, Site("value", node), forward, node)
    back = equations.slip("no_scale.backward", Site("share", node, 1 - at), backward, node)
    yield equations.there_and_back(there, back, key)
    if key == "no_scale":
        yield back
