"""Dates in a table's column. A file's name is never taken for one, as any number may be in it."""

from contextlib import suppress
from datetime import UTC, datetime

import regex

from ownword.errors import OwnwordError

_YEAR = r"(?:19|20)\d\d"
_YEAR_FIRST = regex.compile(rf"({_YEAR})[-/. ](\d\d?)[-/. ](\d\d?)(?!\d)")
_YEAR_LAST = regex.compile(rf"(\d\d?)[-/.](\d\d?)[-/.]({_YEAR}|\d\d)(?![-/.\d])")


def dates_of(cells: list[str], source: str) -> list[datetime | None]:
    """None for an empty cell. The column as a whole settles whether day or month comes first."""
    readings = [[_date(cell, day_first) for cell in cells] for day_first in (True, False)]
    unread = [
        [cell for cell, day in zip(cells, days, strict=True) if cell and not day]
        for days in readings
    ]
    whole = [days for days, left in zip(readings, unread, strict=True) if not left]
    unclear = min(unread, key=len) or [
        cell for cell, *days in zip(cells, *whole, strict=True) if days[0] != days[-1]
    ]
    if unclear:
        raise OwnwordError(f"the date {unclear[0]} in {source} is unclear; write it as YYYY-MM-DD")
    return whole[0]


def _date(cell: str, day_first: bool) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(cell)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    for form in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y"):
        with suppress(ValueError):
            return datetime.strptime(regex.sub(r"[-, ]+", " ", cell), form).replace(tzinfo=UTC)
    if not (parts := _YEAR_LAST.match(cell)):
        parts = _YEAR_FIRST.match(cell)
        return _day(*parts.groups()) if parts else None
    first, second, year = parts.groups()
    day, month = (first, second) if day_first or f"{first}." in cell[:3] else (second, first)
    return _day(year if len(year) == 4 else f"20{year}", month, day)


def _day(year: str, month: str, day: str) -> datetime | None:
    try:
        return datetime(int(year), int(month), int(day), tzinfo=UTC)
    except ValueError:
        return None
