"""Dates, in a table's column or in a file's name."""

from contextlib import suppress
from datetime import UTC, datetime

import regex

from ownword.errors import OwnwordError

_YEAR = r"(?:19|20)\d\d"
_NOT_LAST = r"(?<!\d|(?<!\d)\d\d?(?:-\d\d?-|\.\d\d?\.|_\d\d?_))"  # or a time would pass for the day
_YEAR_FIRST = [
    *(
        regex.compile(rf"{_NOT_LAST}({_YEAR}){by}(\d\d?){by}(\d\d?)(?!\d)")
        for by in ("[-._ ]", "/")
    ),
    regex.compile(rf"(?<!\d)({_YEAR})(\d\d)(\d\d)(?:\d{{6}})?(?!\d)"),  # as phones name recordings
    regex.compile(rf"(?<![^/])({_YEAR})-(\d\d)()/"),  # a month's folder
]
_YEAR_LAST = regex.compile(rf"(\d\d?)[-/.](\d\d?)[-/.]({_YEAR}|\d\d)(?![-/.\d])")


def date_in(name: str) -> datetime | None:
    """Only with the year first, as day and month cannot otherwise be told apart."""
    found = (parts for pattern in _YEAR_FIRST for parts in reversed(pattern.findall(name)))
    return next(filter(None, (_day(year, month, day or "1") for year, month, day in found)), None)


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
        return date_in(cell)
    first, second, year = parts.groups()
    day, month = (first, second) if day_first or f"{first}." in cell[:3] else (second, first)
    return _day(year if len(year) == 4 else f"20{year}", month, day)


def _day(year: str, month: str, day: str) -> datetime | None:
    try:
        return datetime(int(year), int(month), int(day), tzinfo=UTC)
    except ValueError:
        return None
