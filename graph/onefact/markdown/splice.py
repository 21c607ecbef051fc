"""Puts new text into a document, and proves that all around it still reads as it did."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass

from onefact.markdown.drafts import invalid
from onefact.markdown.parsed import Parsed, ProblemKind
from onefact.markdown.parser import parse_recent
from onefact.model.kinds import Kind


@dataclass(frozen=True, slots=True)
class Edit:
    start: int
    end: int
    text: str
    """With LF line ends; the document's own are put in."""


def line_end(text: str) -> str:
    """The one that the text uses most."""
    both = text.count("\r\n")
    counts = {"\n": text.count("\n") - both, "\r\n": both, "\r": text.count("\r") - both}
    return max(counts, key=counts.__getitem__)


def line_start(text: str, at: int) -> int:
    start = max(text.rfind("\n", 0, at), text.rfind("\r", 0, at)) + 1
    return start or int(text.startswith("\ufeff"))


def applied(text: str, edit: Edit) -> str:
    return text[: edit.start] + edit.text.replace("\n", line_end(text)) + text[edit.end :]


def continuing(text: str, at: int, more: str) -> Edit:
    """Makes the block before `at` longer. The edit takes in its end, which is meant to move."""
    last = len(text[:at].rstrip()) - 1
    return Edit(last, at, text[last:at] + more)


def first_that_fits(
    parsed: Parsed, edits: Iterable[Edit], intended: Callable[[Parsed], bool] = lambda _: True
) -> str:
    """The result of the first edit that disturbs nothing else. Later ones add more separation."""
    for edit in edits:
        after = parse_recent(applied(parsed.text, edit))
        if _duplicates(after) > _duplicates(parsed):
            raise invalid("The text uses a key that the document already has. Choose another key.")
        shift = len(after.text) - len(parsed.text)
        kept = set(_landmarks(parsed, edit.start, edit.end, shift))
        if (
            kept.issubset(_landmarks(after, edit.start, edit.end + shift, 0))
            and _has_front(after) == _has_front(parsed)
            and intended(after)
        ):
            return after.text
    raise invalid(
        "This change would alter how the text around it is read, as an unclosed code fence, a "
        "heading of the wrong level or stray indentation does. Mend that, or replace the section."
    )


def _duplicates(parsed: Parsed) -> int:
    return sum(problem.kind is ProblemKind.DUPLICATE_KEY for problem in parsed.problems)


def _has_front(parsed: Parsed) -> bool:
    return bool(parsed.parts) and parsed.parts[0].kind is Kind.FRONT_MATTER


def _landmarks(parsed: Parsed, start: int, end: int, shift: int) -> Iterator[Hashable]:
    """The blocks, headings and facts outside a span, by where they end up."""
    for block in parsed.blocks:
        if block.end <= start:
            yield block.kind, block.end
        elif block.start >= end:
            yield block.kind, block.end + shift
    for part in parsed.parts:
        if start <= part.start < end or (part.kind is Kind.SECTION and not part.level):
            continue
        at = part.start + (shift if part.start >= end else 0)
        yield part.kind, at, part.chain
        if part.key:
            yield part.key, at
