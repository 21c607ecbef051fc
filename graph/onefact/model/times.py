"""Instants are stored as UTC text of one width, so that they sort, export and read alike."""

from collections.abc import Callable
from datetime import UTC, datetime

from onefact.model.refusals import Code, Refusal

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


def stamp(moment: datetime) -> str:
    """The stored form of an instant. One without a zone is taken as UTC."""
    if moment.tzinfo is not None:
        moment = moment.astimezone(UTC)
    return moment.replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"


def parse_instant(text: str, field: str | None = None) -> str:
    """The stored form of an ISO 8601 date or time."""
    try:
        return stamp(datetime.fromisoformat(text.strip()))
    except (ValueError, OverflowError):
        raise Refusal(
            Code.INVALID,
            f"{text[:40]!r} is not a date or time. Write 2026-07-07 or 2026-07-07T14:30+02:00.",
            field=field,
        ) from None
