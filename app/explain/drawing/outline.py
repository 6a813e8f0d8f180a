"""What the picture of a layer's graph is made of, before it has any numbers: its nodes, and the wires between them."""

from collections import Counter, defaultdict
from functools import cached_property
from typing import Any, NamedTuple
from unicodedata import normalize

from ...document.symbols import GREEK, NAME
from ...engine.graph import Graph
from ...engine.language.cell import Cell
from ...engine.structures import Given, Node, Place
from .gates import Gate, gates_of, is_number, pools_rows
from .structure import describe_source, operation, source_name

GATES_IN_PART = 100
"""A longer graph is drawn in parts of this many gates."""
MOST_OPEN = 12
"""A network's layer with more operations than this starts with its lines folded."""
LETTERS = {word: letter for letter, word in GREEK.items()}


class Folding(NamedTuple):
    folded: bool
    but: frozenset[str]

    def folds(self, line: str) -> bool:
        return self.folded != (line in self.but)


class Outline:
    def __init__(self, graph: Graph, layer: Place, cell: Cell, folding: Folding) -> None:
        self.graph, self.layer, self.cell, self.folding = graph, layer, cell, folding
        self.gates = {gate.node: gate for gate in gates_of(graph, layer, folding.folds)}
        self.order = list(self.gates.values())
        self.output = graph.traced[layer][cell.output]
        self.users: defaultdict[Node, list[tuple[Gate, int]]] = defaultdict(list)
        """The wires that leave each node, as the gate and the port that they enter."""
        for gate in self.order:
            for port, source in enumerate(gate.sources):
                self.users[source].append((gate, port))
        self.unused = [node for node in graph.traced[layer].values() if self.is_unused(node)]
        self.operations = Counter(node.line for node in graph.traced[layer].values() if node.role is None)
        self.pooled: set[Node] = set()
        """The statistics of the batch, and what all rows share that follows from them."""
        for node in (member for gate in self.order for member in gate.members):
            if pools_rows(node) or (node.rows == "shared" and not self.pooled.isdisjoint(node.args)):
                self.pooled.add(node)

    def is_unused(self, node: Node) -> bool:
        return node.role in ("parameter", "constant") and node not in self.users

    @property
    def parts(self) -> int:
        return max(1, -(-len(self.order) // GATES_IN_PART))

    def gates_in(self, part: int) -> list[Gate]:
        return self.order[part * GATES_IN_PART : (part + 1) * GATES_IN_PART]

    def nodes_in(self, part: int) -> list[Node]:
        """Each source comes just before its first user, so that a line added at the end adds nodes at the end."""
        nodes = [node for gate in self.gates_in(part) for node in (*gate.sources, gate.node)]
        return list(dict.fromkeys(nodes + (self.unused if part == self.parts - 1 else [])))

    def is_own(self, node: Node) -> bool:
        return node.traced and node.layer == self.layer

    def name(self, node: Node) -> str:
        return "" if node.role == "constant" and not node.traced else source_name(self.graph, node, self.layer)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """All the gates of every part, each with the names that it reads. Playback is planned from this."""
        gates = [[gate.node.name, *filter(None, map(self.name, gate.sources))] for gate in self.order]
        return {"gates": gates, "gates_in_part": GATES_IN_PART, "output": self.output.name}

    def describe(self, node: Node, drawn: bool) -> dict[str, Any]:
        """A gate that is not `drawn` belongs to an earlier part, and is only read here."""
        name = self.name(node)
        found: dict[str, Any] = {"name": name, "shape": node.shape, "named": node.named or not self.is_own(node)}
        found["symbol"] = symbol(name)
        if not self.is_own(node):
            return found | {"kind": describe_source(self.graph, node, self.layer)["kind"]}
        if not drawn:
            return found | {"kind": {"parameter": "given", None: "earlier"}.get(node.role, "constant")}
        gate, (start, end) = self.gates[node], node.span or (0, 0)
        text = self.cell.text[start:end]
        found |= {"kind": "gate", "line": node.line}
        found["text"] = text.partition("=")[2].strip() if node.named and not name_is_reused(text) else text
        if node.named and self.operations[node.line] > 1:
            found["folded"] = self.folding.folds(node.line)
        if not gate.composite:
            found["op"] = operation(node)
            found["operands"] = [literal(arg) for arg in node.as_written.args]
        return found


def symbol(name: str) -> tuple[str, str]:
    """A name's letter and what stands below it, as plain text: omega0 is ω over 0, and h[t-1] is h over t−1."""
    own, _, when = name.removesuffix("]").partition("[")
    found = NAME.fullmatch(own)
    if not found or found["part"] or not found["stem"]:
        return name, ""
    below = normalize("NFKC", found["digits"]), found["tag"], when.replace("-", "−")
    return LETTERS.get(found["stem"], found["stem"]), ",".join(filter(None, below))


def name_is_reused(line: str) -> bool:
    """Whether a line is like `c += a`, whose right-hand side alone does not say what it computes."""
    return line.partition("=")[0].rstrip()[-1:] in "+-−*/@"


def literal(node: Node) -> float | str:
    """Empty for a wire. A null would have the whole answer searched for numbers that are not finite."""
    return float(node.op.constant) if is_number(node) and isinstance(node.op, Given) else ""  # type: ignore[arg-type]


def outline_of(graph: Graph, layer: Place, cell: Cell, folded: bool | None, but: frozenset[str]) -> Outline:
    """The last one is remembered, since a drag asks for it at every frame."""
    if folded is None:
        folded = graph.inputs is not None and len(graph.quantities(layer)) > MOST_OPEN
    last: Outline | None = graph.remembered.get("outline")
    if last is None or (last.layer, last.folding) != (layer, (folded, but)):
        last = graph.remembered["outline"] = Outline(graph, layer, cell, Folding(folded, but))
    return last
