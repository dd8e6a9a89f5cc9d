"""Dates in a table's column. A file's name is never taken for one, as any number may be in it."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from ownword.errors import OwnwordError

_FORMATS = ["%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y"]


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
        raise OwnwordError(
            f"the date {unclear[0]} in {source} is unclear", "write it as YYYY-MM-DD"
        )
    return whole[0]


def _date(cell: str, day_first: bool) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(cell)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    order = "%d %m" if day_first or "." in cell[:3] else "%m %d"
    parts = re.findall(r"[^\W_]+", re.sub(r"[T ]*\d\d?:\d\d.*", "", cell))  # without any time
    for form in [*_FORMATS, f"{order} %Y", f"{order} %y"]:
        with suppress(ValueError):
            day = datetime.strptime(" ".join(parts), form).replace(tzinfo=UTC)
            return day if 1900 <= day.year < 2100 else None  # or it is of another calendar
    return None
