"""What a user can say about files that do not explain themselves, and what we say back."""

import codecs
import re
import zoneinfo
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from metaheur.errors import UsageError, unknown

DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `read_table`, which describes them."""

    columns: Sequence[str] = ()
    time: Sequence[str] = ()
    station: Sequence[str] = ()
    missing: Sequence[str] = ()
    date_order: str | None = None
    decimal: str | None = None
    timezone: str | None = None
    step: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name in ("columns", "time", "station", "missing"):
            object.__setattr__(self, name, _as_list(getattr(self, name)))
        if self.date_order not in (None, *DATE_ORDERS):
            raise unknown("date order", self.date_order, DATE_ORDERS)
        if self.decimal not in (None, ".", ","):
            raise UsageError(f"decimal must be '.' or ','; got {self.decimal!r}")
        if self.timezone and self.timezone not in zoneinfo.available_timezones():
            raise UsageError(f"unknown timezone {self.timezone!r}; give a name like Europe/Berlin")
        if isinstance(self.step, str):  # pandas wants "1D" and "1W", but "1h"
            if self.step.strip().endswith("M"):  # which in lower case would be minutes
                raise UsageError("step cannot be in months; give a length like 15min, 1h or 7d")
            step = re.sub(r"(?<![a-z])[dw]$", lambda unit: unit[0].upper(), self.step.lower())
            object.__setattr__(self, "step", step)
        if self.step is not None and not _is_step(self.step):
            raise UsageError(f"step must be a length of time like 15min or 1h; got {self.step!r}")
        try:
            codecs.lookup(self.encoding or "utf_8")
        except LookupError:
            raise UsageError(f"unknown encoding {self.encoding!r}; give one like cp1251") from None


@dataclass
class Report:
    """What was understood (`notes`), and what was changed, left out or doubted (`warnings`)."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)


def _as_list(value: object) -> list[str]:
    if value is None:
        return []
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    return [str(item) for item in value] if isinstance(value, Iterable) else [str(value)]


def _is_step(step: str) -> bool:
    try:
        return bool(pd.Timedelta(step) >= pd.Timedelta(seconds=1))
    except ValueError:
        return False
