"""The day that the text of a date means."""

import datetime
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from forecasting_plugins.data.reading.spelling import MONTHS
from metaheur.errors import UsageError


def read_dates(texts: Sequence[str], order: str | None, where: str) -> list[datetime.date | None]:
    """The dates of a whole column, which settles the order of day and month. None: no such day."""
    fields = [re.findall(r"\d+|[a-z]{3,}", text) for text in texts]
    orders = [order] if order else ["dmy", "mdy", "ymd"]
    readings = {each: [_date(parts, each) for parts in fields] for each in orders}

    def misfit(each: str) -> tuple[int, bool]:
        """With two-digit years, as in 24/01/05, the year is the end that changes less often."""
        firsts, lasts = ({parts[end] for parts in fields if parts} for end in (0, -1))
        years, others = (firsts, lasts) if each == "ymd" else (lasts, firsts)
        return readings[each].count(None), len(years) > len(others)

    best, *rivals = (each for each in orders if misfit(each) == min(map(misfit, orders)))
    for rival in rivals:
        for text, one, other in zip(texts, readings[best], readings[rival], strict=True):
            if one and other and one != other:
                raise UsageError(
                    f"{where}: {text!r} could be {one} or {other}; "
                    f"set date_order (--date-order) to {best} or {rival}"
                )
    return readings[best]


def unswapped(texts: Sequence[str], days: np.ndarray) -> np.ndarray | None:
    """The days as they were meant, if a spreadsheet has swapped day and month in some.

    Expecting the other order, it makes dates of those up to the 12th and leaves the rest as text.
    """
    converted = np.array([bool(re.match(r"\d{4}\D", text)) for text in texts])
    given = pd.DatetimeIndex(days)
    if converted.all() or not converted.any() or ((given.day <= 12) != converted).any():
        return None
    meant = days.copy()
    meant[converted] = given[converted].strftime("%Y-%d-%m").to_numpy().astype("M8[D]")
    return meant if np.abs(np.diff(meant)).sum() < np.abs(np.diff(days)).sum() else None


def _date(parts: list[str], order: str) -> datetime.date | None:
    if len(parts) == 1:
        parts = [parts[0][:4], parts[0][4:6], parts[0][6:]]
    if len(parts) != 3:
        return None
    if len(parts[0]) == 4 and parts[0].isdigit():
        order = "ymd"
    elif parts[0].isalpha():
        order = "mdy"
    elif parts[1].isalpha() and order == "mdy":
        order = "dmy"
    if order == "ymd" and len(parts[2]) == 4:
        return None
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    try:
        return datetime.date(
            int(year) if len(year) == 4 else int(full_year(int(year))),
            int(month_number(month) if month.isalpha() else month),
            int(day),
        )
    except ValueError:
        return None


def month_number(name: str) -> float:
    """1 for "jan" or "january", and NaN for what is not a month."""
    return MONTHS.index(name[:3]) + 1 if name[:3] in MONTHS else np.nan


def full_year(year: int | np.ndarray) -> np.ndarray:
    """The year from 1969 to 2068 that ends in these two digits."""
    return np.asarray((year - 69) % 100 + 1969)
