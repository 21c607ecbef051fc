"""Which blocks are facts. Facts never overlap: the innermost key or date wins."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from onefact.markdown.inline import Words
from onefact.markdown.parsed import Problem, ProblemKind
from onefact.markdown.tree import Node, Shape

_DUPLICATE = "This key is used earlier in the document, so it names nothing here. Choose another."
_STRAY = (
    "This key names nothing: no text stands before it, or that text already holds a fact. "
    "Put it at the end of a paragraph or list item, or remove it."
)


@dataclass(slots=True)
class Fact:
    start: int
    nodes: list[Node]
    keyed: Node | None
    """The leaf that carries its key."""
    dated: date | None = None

    @property
    def end(self) -> int:
        return self.nodes[-1].end

    @property
    def key(self) -> str | None:
        return self.keyed.key if self.keyed else None

    def leaves(self) -> Iterator[tuple[Node, Words]]:
        for node in self.nodes:
            yield from node.leaves()


def find_facts(root: Node) -> tuple[list[Fact], list[Problem]]:
    """The facts in document order, and the keys that name none."""
    facts: list[Fact] = []
    taken: set[str] = set()
    problems: list[Problem] = []
    seen: set[Node] = set()
    for fact in _among(root.children):
        if (leaf := fact.keyed) and leaf.key:
            seen.add(leaf)
            if leaf.key.lower() in taken:
                problems.append(_problem(ProblemKind.DUPLICATE_KEY, leaf, _DUPLICATE))
                fact.keyed = None
            taken.add(leaf.key.lower())
        if fact.keyed or fact.dated:
            facts.append(fact)
    for leaf, _ in root.leaves():
        if leaf.key and leaf not in seen:
            problems.append(_problem(ProblemKind.STRAY_KEY, leaf, _STRAY))
    return facts, problems


def _problem(kind: ProblemKind, leaf: Node, message: str) -> Problem:
    return Problem(kind, leaf.key_start, leaf.key_start + 1 + len(leaf.key or ""), message)


def _among(siblings: list[Node]) -> list[Fact]:
    facts: list[Fact] = []
    waiting: list[Node] = []  # A block with no fact in it, and the trailers after it so far.
    for node in siblings:
        if not node.is_trailer:
            inside = _within(node)
            facts += inside
            waiting = [] if inside or node.shape in (Shape.HEADING, Shape.RULE) else [node]
        elif waiting:
            waiting.append(node)
            if node.key:
                facts.append(Fact(waiting[0].start, waiting, node))
                waiting = []
    return facts


def _within(node: Node) -> list[Fact]:
    if node.words:
        return [Fact(node.start, [node], node)] if node.key else []
    facts = _among(node.children)
    if node.shape is Shape.ITEM and node.children:
        return _in_item(node, facts)
    if node.shape is Shape.QUOTE and len(facts) == 1 and facts[0].keyed is node.children[-1]:
        return [Fact(node.start, [node], facts[0].keyed)]
    return facts


def _in_item(item: Node, facts: list[Fact]) -> list[Fact]:
    """An item with a key or a date takes in all that is nested in it, up to the next fact."""
    first = item.children[0]
    keyed = None
    if facts and (facts[0].nodes[0] is first or len(facts) == 1):
        own = facts[0].keyed in item.children
        if own and (facts[0].nodes[0] is first or facts[0].keyed is item.children[-1]):
            keyed, facts = facts[0].keyed, facts[1:]
    if not keyed and not first.dated:
        return facts
    nodes = [child for child in item.children if not facts or child.end <= facts[0].start]
    if not any(words.canonical for child in nodes for _, words in child.leaves()):
        return facts
    return [Fact(item.start, nodes, keyed, first.dated), *facts]
