"""The TeX symbol of every number. The letters and brackets all come from the notation in use.

People count from 1, so the marks do. Above stand the layer and the sample; below, the rest of the name, the step and
the entry. Marks that tell nothing apart are left out: the sample when there is one, and in a sequence the layer when
there is one and the entry when there is one.
"""

import re
import unicodedata
from functools import lru_cache

from ..engine.language.cell import Cell
from ..engine.network import Network
from ..engine.structures import Node, Previous
from ..notations import NOTATIONS, USUAL, notation
from .address import Address, Number, coordinates, number_of

Mark = int | str | None
"""A position counted from 0, the letter that a sum runs over, or None to leave the mark out."""

GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"} | {"λ": "lambda"}
GREEK |= {letter: unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΦΨΩ"} | {"Λ": "Lambda"}
ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar"}
NAME = re.compile(r"(?P<stem>_*[^_]*?)(?P<digits>[0-9₀-₉ₐ-ₜᵢ-ᵪⱼ]*)(?:_(?P<tag>[^#./]+))?(?P<part>[#./].*)?")


def word_tex(word: str, several: str = "mathit") -> str:
    """A name holds letters, digits and underscores alone, so nothing in it can be taken for a command."""
    word = GREEK.get(word, word)
    if word in GREEK.values():
        return f"{{\\{word}}}"
    if len(plain := unicodedata.normalize("NFD", word)) == 2 and plain[0].isascii() and plain[1] in ACCENTS:
        return rf"\{ACCENTS[plain[1]]}{{{plain[0]}}}"
    escaped = word.replace("_", r"\_")
    if not word.isascii():
        return rf"\text{{{escaped}}}"
    return escaped if len(word) < 2 or not several else rf"\{several}{{{escaped}}}"


@lru_cache(maxsize=4096)
def name_tex(name: str) -> tuple[str, str]:
    """The letter and what stands below it: z_i is z over i, beta0 is β over 0, and f.1 is one symbol."""
    found = NAME.fullmatch(name)
    if not found or not found["stem"]:
        return word_tex(re.sub("[#./]", "_", name)), ""
    tags = (unicodedata.normalize("NFKC", found["digits"]), found["tag"])
    letter, tag = word_tex(found["stem"]), ",".join(word_tex(one, "") for one in tags if one)
    if found["part"]:
        # A slash would read as a division.
        part = found["part"].replace("#", r"\sharp ").replace(".", "{.}").replace("/", "{:}")
        return rf"{{{marked(letter, [], [tag])}\mathrm{{{part}}}}}", ""
    return letter, tag


def symbol(network: Network, address: Address) -> str:
    """The symbol of a located address."""
    number = number_of(network, address)
    tex = number_symbol(network, number)
    if address.term:
        t, s = address.term
        return rf"\left.{derivative(row_loss(network, None, t), tex)}\right|_{{s={s + 1}}}"
    if address.updated:
        return rf"\left({tex}\right)_{{\text{{new}}}}" if "_" in tex or "^" in tex else rf"{tex}_{{\text{{new}}}}"
    return gradient(network, number.node, tex) if address.grad else tex


def number_symbol(network: Network, number: Number) -> str:
    sample, step, entry = coordinates(network, number)
    return node_symbol(network, number.node, sample, step, *entry)


def node_symbol(network: Network, node: Node, sample: Mark = None, step: Mark = None, *entry: Mark) -> str:
    """Without `entry`, the symbol of the whole array."""
    graph, sample = network.graph, None if node.rows == "shared" else sample
    if node is graph.loss:
        return total_loss(network)
    if node is graph.losses:
        return row_loss(network, sample, step)
    (letter, tag), layer, star = name_tex(node.name[:-1] if node.role == "state" else node.name), node.layer, ""
    built_in = is_built_in(network, node)
    if node.name == "upstream" and layer is None:
        letter, tag = name_tex(graph.output.name)
        letter = rf"\bar{{{letter}}}"
    elif layer is None:
        letter, star, _ = (notation().inputs if node is graph.inputs else letters_of(network)[1]).partition("*")
        letter = word_tex(letter)
    elif built_in and node is graph.outputs[-1] and (output := letters_of(network)[0]):
        letter, layer = word_tex(output), None
    elif built_in and node.role == "parameter" and entry and not network.layers[int(layer)].cell.states:
        letter = letter.lower()
    marks = [shown(mark) for mark in entry if mark is not None]
    alone = node.size == 1 and (network.stepped or not (built_in or layer is None))
    own = "" if alone else ("" if all(len(mark) == 1 for mark in marks) else ",").join(marks)
    when = start_of(network, node) if node.role == "state" else shown(step) if node.rows == "step" else ""
    return marked(letter, [star, layer_mark(network, layer), sample_mark(network, sample)], [tag, when, own])


def is_built_in(network: Network, node: Node) -> bool:
    return isinstance(node.layer, int) and not network.layers[node.layer].in_full


def letters_of(network: Network) -> tuple[str, str]:
    """Those of the output and the target. The usual ones stay where a typed text has another use for the course's."""
    taken = len(network.layers) == 1 and notation().targets in network.graph.traced[0]
    table = NOTATIONS[USUAL] if taken or isinstance(network.loss, Cell) else notation()
    output = table.recurrent_output if network.recurrent else table.output
    return "" if network.layers[-1].cell.states else output, table.targets


def start_of(network: Network, initial: Node) -> str:
    """The step at which an initial state stands: 0, or after the last in a layer that runs backward."""
    backward = any(one.args[1] is initial and one.op == Previous(-1) for one in network.graph.previous.values())
    return str(network.steps + 1) if backward else "0"


def derivative(of: str, by: str) -> str:
    return rf"\frac{{\partial {of}}}{{\partial {by}}}"


def gradient(network: Network, node: Node, tex: str) -> str:
    """A traced gradient is always that of the total, so under a mean it includes the 1/N. `tex` stands for the node.

    One that is no fraction is set in `\\mathord`, by which the page knows what to colour.
    """
    if has_error_letter(network, node):
        return rf"\mathord{{{tex.replace('z', word_tex(notation().error), 1)}}}"
    if not notation().gradient:
        return derivative(total_loss(network), tex)
    before, after = notation().gradient.split("#")
    return r"\mathord{" + (before and rf"\mathrm{{{before}}}") + tex + (after and rf"\mathtt{{{after}}}") + "}"


def gradient_text(network: Network, node: Node) -> str:
    """The same for a sentence, with the node's name as it is."""
    if has_error_letter(network, node):
        return node.name.replace("z", notation().error, 1)
    total = network.graph.output.name if network.is_graph and network.targets is None else total_loss(network)
    return notation().gradient.replace("#", node.name) or f"∂{total}/∂{node.name}"


def has_error_letter(network: Network, node: Node) -> bool:
    return bool(notation().error) and is_built_in(network, node) and name_tex(node.name)[0] == "z"


def total_loss(network: Network) -> str:
    """A graph's own output, if that is the loss; otherwise the only loss, or the total of many."""
    if network.is_graph and network.targets is None:
        return node_symbol(network, network.graph.output)
    return notation().only_loss if network.loss_rows == 1 and not network.is_graph else notation().loss


def row_loss(network: Network, sample: Mark = None, step: Mark = None) -> str:
    """The loss of one sample at one step."""
    by_step = network.steps > 1 and network.graph.output.rows == "step"
    letter = notation().only_loss if network.loss_rows == 1 else notation().losses
    return marked(letter, [sample_mark(network, sample)], [shown(step) if by_step else ""])


def shown(mark: Mark) -> str:
    return "" if mark is None else mark if isinstance(mark, str) else str(mark + 1)


def layer_mark(network: Network, layer: int | str | None) -> str:
    only = len(network.layers) == 1 and (network.stepped or network.layers[0].in_full)
    return notation().layer.replace("#", shown(layer)) if isinstance(layer, int) and not only else ""


def sample_mark(network: Network, sample: Mark) -> str:
    return notation().sample.replace("#", shown(sample)) if network.samples > 1 and sample is not None else ""


def as_base(tex: str) -> str:
    """Where a layer's number has no brackets, a power beside it would be read as its next digit."""
    return f"({tex})" if re.fullmatch(r"\{?[^^()]*\^\{\d[^^]*", tex) else tex


def marked(letter: str, above: list[str], below: list[str]) -> str:
    upper, lower = "".join(above), ",".join(filter(None, below))
    return letter + (f"^{{{upper}}}" if upper else "") + (f"_{{{lower}}}" if lower else "")
