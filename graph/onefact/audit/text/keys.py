"""The keys under which a statement is indexed. Statements that share none are never compared.

Most keys are pairs of terms, which are rare even where each term is common.
"""

from collections.abc import Iterable, Iterator

from onefact.audit.text.statements import Form, Page, Statement
from onefact.audit.text.status import states_status
from onefact.audit.text.words import BARE, Sort, Token, pieces

_WINDOW = 3
_MOST_CONTEXT = 24


def page_keys(page: Page) -> set[str]:
    return {key for s in page.statements for key in (*topic_keys(s), *value_keys(s, s.values))}


def topic_keys(statement: Statement) -> frozenset[str]:
    """Shared by statements on one matter, whatever values they give."""
    keys = {exact_key(statement)}
    terms = [t.term for t in statement.tokens if t.term in statement.terms]
    for at, term in enumerate(terms):
        keys.update(_pair(term, other) for other in terms[at + 1 : at + 1 + _WINDOW])
    keys.update(t.term for t in statement.tokens if t.sort is Sort.CODE and not t.term.isalpha())
    for token in statement.tokens:
        if token.sort in (Sort.VALUE, Sort.POLE) and (token.shape != BARE or len(terms) < 3):
            keys.update(f"{term} <{token.shape}>" for term in _near(statement, token, 6))
    if statement.form is Form.INDEX or states_status(statement):
        keys.add(f"[{statement.points_at or statement.page.name}]")
    return frozenset(keys)


def exact_key(statement: Statement) -> str:
    return f"={statement.digest}"


def value_keys(statement: Statement, values: Iterable[Token]) -> Iterator[str]:
    """Shared by statements that give one of these values in a like context."""
    for value in values:
        context = {*_near(statement, value, _MOST_CONTEXT), *sorted(statement.subject)[:8]}
        context.update(pieces(statement.column(value)))
        if value.shape != BARE or len(value.term) > 3:
            yield value.term
        for name in {value.term, value.number or value.term}:
            yield from (f"{name}={term}" for term in context)


def name_keys(statement: Statement, names: Iterable[Token]) -> Iterator[str]:
    """Shared by statements that have one of these words beside any of this statement's."""
    for name in names:
        yield name.term
        yield from (_pair(name.term, term) for term in _near(statement, name, _MOST_CONTEXT))


def _near(statement: Statement, token: Token, most: int) -> Iterator[str]:
    others = [t for t in statement.tokens if t.term in statement.terms and t is not token]
    if len(others) > most:
        others = sorted(others, key=lambda other: abs(other.start - token.start))[:most]
    for other in others:
        yield other.term
        if other.sort is Sort.CODE:
            yield from sorted(pieces(statement.written(other)))[:4]


def _pair(a: str, b: str) -> str:
    return f"{a} {b}" if a < b else f"{b} {a}"
