"""The date that opens a dated list item."""

import re
from dataclasses import dataclass
from datetime import date

_DATED = re.compile(
    r"(?P<bold>\*{0,2}|_{1,2})"
    r"(?P<a>[0-9]{1,4})(?P<mark>[-./\u2010\u2011\u2013]) ?(?P<b>[0-9]{1,2})(?P=mark) ?"
    r"(?P<c>[0-9]{1,4})(?:(?P=bold)\s?:|\s?:(?P=bold))\s*"
)


@dataclass(frozen=True, slots=True)
class Dated:
    length: int
    """Of the date as typed, with its colon and the space after it."""
    day: date | None
    problem: str = ""


def leading_date(text: str) -> Dated | None:
    match = _DATED.match(text)
    if not match or 4 not in (len(match["a"]), len(match["c"])):
        return None
    a, b, c = int(match["a"]), int(match["b"]), int(match["c"])
    if len(match["a"]) == 4:
        readings = {(a, b, c)}
    elif match["mark"] == ".":
        readings = {(c, b, a)}
    else:
        readings = {(c, b, a), (c, a, b)}
    days = [day for reading in readings if (day := _day(*reading))]
    if len(days) == 1:
        return Dated(match.end(), days[0])
    if not days and match["mark"] == "." and len(match["a"]) == 4:
        return None  # A version, such as 2024.13.1.
    cause = "could be day first or month first" if days else "is not in the calendar"
    return Dated(
        match.end(), None, f"The date {cause}, so it dates no fact. Write it as YYYY-MM-DD."
    )


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
