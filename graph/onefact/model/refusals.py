"""Expected errors. Each names its cause and its fix."""

from dataclasses import dataclass
from enum import StrEnum


class Code(StrEnum):
    INVALID = "INVALID"
    NOT_FOUND = "NOT_FOUND"
    AMBIGUOUS = "AMBIGUOUS"
    ALREADY_EXISTS = "ALREADY_EXISTS"
    ALREADY_OWNED = "ALREADY_OWNED"
    NOT_OWNER = "NOT_OWNER"
    FORBIDDEN = "FORBIDDEN"
    UNAUTHENTICATED = "UNAUTHENTICATED"
    VERSION_CONFLICT = "VERSION_CONFLICT"
    CONFLICT = "CONFLICT"
    CYCLE = "CYCLE"
    RETIRED = "RETIRED"
    TOO_LARGE = "TOO_LARGE"
    OVER_BUDGET = "OVER_BUDGET"
    SECRET = "SECRET"
    CONFIDENTIAL = "CONFIDENTIAL"
    RATE_LIMITED = "RATE_LIMITED"
    UNAVAILABLE = "UNAVAILABLE"


class Refusal(Exception):
    """The request was understood and not carried out. Nothing has changed."""

    def __init__(
        self, code: Code, message: str, *, field: str | None = None, refs: tuple[str, ...] = ()
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.field = field
        self.refs = refs
        self.step: int | None = None
        """Which step of a change it was for, counted from 0."""


class SetupError(Exception):
    """onefact cannot run as it is installed or configured."""


@dataclass(frozen=True, slots=True)
class Notice:
    """A warning about a write that was accepted."""

    code: str
    message: str
    refs: tuple[str, ...] = ()
