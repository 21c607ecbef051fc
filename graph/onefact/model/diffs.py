"""Differences between two texts, by line and by word."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

Opcode = tuple[str, int, int, int, int]
_QUADRATIC_LIMIT = 4_000_000


class Edit(StrEnum):
    SAME = "same"
    REMOVED = "removed"
    ADDED = "added"


@dataclass(frozen=True, slots=True)
class Span:
    edit: Edit
    text: str


def opcodes(old: Sequence[str], new: Sequence[str]) -> list[Opcode]:
    """difflib's opcodes, at a cost that follows the edit and not the length of the texts."""
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[-1 - i] != new[-1 - i]), shortest - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    large = (old_end - head) * (new_end - head) > _QUADRATIC_LIMIT
    middle = difflib.SequenceMatcher(None, old[head:old_end], new[head:new_end], autojunk=large)
    codes: list[Opcode] = [
        ("equal", 0, head, 0, head),
        *((t, a + head, b + head, c + head, d + head) for t, a, b, c, d in middle.get_opcodes()),
        ("equal", old_end, len(old), new_end, len(new)),
    ]
    return [code for code in codes if code[1] != code[2] or code[3] != code[4]]


def line_diff(old: str, new: str) -> str:
    """A unified diff without file names."""
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=1)
    return "\n".join(list(lines)[2:])


def word_diff(old: str, new: str, context: int = 80) -> list[Span]:
    """The words that differ, with at most `context` unchanged characters on each side."""
    before, after = (re.findall(r"\s+|\S+", text) for text in (old, new))
    codes = opcodes(before, after)
    spans = []
    for index, (tag, a, b, c, d) in enumerate(codes):
        removed, added = "".join(before[a:b]), "".join(after[c:d])
        if tag != "equal":
            spans += [Span(Edit.REMOVED, removed), Span(Edit.ADDED, added)]
            continue
        if len(added) > 2 * context:
            lead = added[:context].rpartition(" ")[0] + " " if index > 0 else ""
            trail = " " + added[-context:].partition(" ")[2] if index < len(codes) - 1 else ""
            added = f"{lead}…{trail}"
        spans.append(Span(Edit.SAME, added))
    return [span for span in spans if span.text]
