"""Where any number of a trace came from: its rule, and the rule with this network's numbers in it."""

from functools import cached_property
from typing import Annotated, Any

from pydantic import Field

from ..document import symbols
from ..document.address import Address, locate, number_of
from ..document.limits import cost_of
from ..engine.arrays import quietly
from ..engine.network import Network
from ..engine.optimizers import Method
from ..time.term import explain_term, term_work
from ..train.one_update import Update, one_update
from ..train.options import UpdateOptions
from .explanation import Explanation, Factor, product
from .gradients import gradient_runs, local_slopes, sample_shares
from .matrices import matrix_form
from .notes import activation_near, curve, meaning, notes, rounding_notes
from .sums import Working, add_up
from .traced import Traced
from .update import explain_update
from .users import users
from .values import value_runs

MOST_TERMS = 100
TERM_WORK = 100_000
"""Spelling out one term, or one user, takes about as long as this many multiplications."""


class ExplainOptions(UpdateOptions):
    """One number to explain. The optimizer's settings matter only to an address with `updated`."""

    of: Address
    most: Annotated[int, Field(ge=2, le=2500)] = MOST_TERMS
    """The most terms, and users, to list. The smallest terms of a longer sum are folded into one."""


class Explainer:
    """Explains any number of addresses from one trace. Each must have passed `locate`."""

    def __init__(self, network: Network, options: UpdateOptions | None = None, most: int = MOST_TERMS) -> None:
        self.network, self.options, self.most = network, options or UpdateOptions(), most

    @cached_property
    def traced(self) -> Traced:
        return Traced(self.network)

    @cached_property
    def update(self) -> tuple[Method, Update]:
        method, state = self.options.resolve(self.network)
        return method, one_update(self.network, self.traced.numbers, method, state)

    @quietly
    def explain(self, address: Address) -> Explanation:
        network = self.network
        kind = locate(network, address)
        if address.term:
            return self._term(address)
        traced = self.traced
        if address.updated:
            return explain_update(traced, address, *self.update)
        number, shown, grad = number_of(network, address), traced.at(address), address.grad
        said = meaning(traced, number, kind, grad)
        found = Explanation(address.written(), shown.value, shown.tex, said, *self._working(address))
        found.users, found.more_users = users(traced, number, grad, self.most)
        if kind == "parameter" and self.options.optimizer and network.has_loss:
            found.users.append(self._updated(address))
        found.used_by = [user.of for user in found.users if user.of]
        found.notes = [*rounding_notes(found.value, found.terms), *notes(traced, number, kind, grad)]
        if kind == "parameter" and grad and network.samples > 1:
            found.shares = sample_shares(traced, number)
        if kind == "quantity" and (edge := activation_near(traced, number, grad)):
            found.curve = curve(traced, edge)
        if grad and kind not in ("loss", "losses"):
            found.slopes, found.matrix = local_slopes(traced, number), matrix_form(traced, number.node)
        return found

    def working(self, address: Address) -> Working:
        """Only the rule and the terms, which take much less time."""
        if address.term or address.updated:
            found = self.explain(address)
            return Working(found.rule, found.terms)
        return quietly(self._working)(address)

    def _working(self, address: Address) -> Working:
        traced, number = self.traced, number_of(self.network, address)
        if address.grad:
            return add_up(gradient_runs(traced, number, self.most), self.most)
        if not number.node.role:
            return add_up(value_runs(traced, number), self.most)
        # A number that is given is its own only factor, without `of`: a walk along the links ends here.
        given = traced.at(address)
        return Working("", [product(Factor(given.value, given.tex))])

    def _term(self, address: Address) -> Explanation:
        found = explain_term(self.network, address)
        found.users = [self.traced.at(Address.read(user)) for user in found.used_by]
        return found

    def _updated(self, address: Address) -> Factor:
        assert isinstance(address.layer, int)
        updated = address.model_copy(update={"grad": False, "updated": True})
        value = self.update[1].layers[address.layer][address.name].updated[address.index]
        return Factor(float(value), symbols.symbol(self.network, updated), updated.written())


def explain_work(network: Network, options: ExplainOptions) -> int:
    """Check the address, and estimate the multiplications."""
    locate(network, options.of)
    if options.of.term:
        return term_work(network, options.of) + cost_of(network).work
    cost = cost_of(network)
    return 2 * cost.work + TERM_WORK * min(options.most, network.samples * network.steps + cost.numbers // 10)


def explain(network: Network, of: Address | dict[str, Any], **options: Any) -> Explanation:
    """Explain the number at an address. The options are the other keys of `POST /api/explain`."""
    wanted = ExplainOptions.read({"of": of, **options})
    return explain_once(network, wanted)


def explain_once(network: Network, options: ExplainOptions) -> Explanation:
    explainer = Explainer(network, options, options.most)
    found = explainer.explain(options.of)
    if "traced" in vars(explainer):
        explainer.traced.sweep.release()
    return found
