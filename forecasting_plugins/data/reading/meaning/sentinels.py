"""Numbers that stand for "no reading", such as -200 and -999."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forecasting_plugins.data import ranges
from forecasting_plugins.data.grid import variables
from forecasting_plugins.data.names import pollutant, quantity
from forecasting_plugins.data.reading.options import Report
from forecasting_plugins.data.words import first_few

_SMALL_UNITS = ("mg/m³", "ppm")
_FLAGS = (-1, -9, -9.9)


def blank_sentinels(
    table: pd.DataFrame, units: dict[str, str], missing: Sequence[str], report: Report
) -> None:
    """Blank, in place, the values that cannot be readings of their column, and `missing` ones."""
    given = pd.to_numeric([text.replace(",", ".") for text in missing], errors="coerce")
    blanked: dict[str, list[str]] = {}
    negative = []
    for name in variables(table):
        values = table[name].to_numpy()
        codes = _sentinels(name, values, units.get(name), report)
        codes += [code for code in given if code not in codes and code in values]
        if codes:
            bad = np.isin(values, codes)
            table[name] = values = np.where(bad, np.nan, values)
            which = first_few([f"{code:g}" for code in sorted(codes)], 4)
            blanked.setdefault(which, []).append(f"{name} ({bad.sum()})")
        if pollutant(name) and (count := np.count_nonzero(values < 0)):
            negative.append(f"{name} ({count})")
    for which, columns in blanked.items():
        report.warn(f"took {which} as missing, not as a reading, in {', '.join(columns)}")
    if negative:
        report.warn(f"kept concentrations a little below zero in {', '.join(negative)}")


def _sentinels(name: str, values: np.ndarray, unit: str | None, report: Report) -> list[float]:
    kind = ranges.kind_of(name)
    low, high = ranges.possible(kind)
    extremes = np.fmin.reduce(values), np.fmax.reduce(values)
    if all(low <= v <= high and not ranges.is_code(v) and v not in _FLAGS for v in extremes):
        return []
    distinct = np.sort(pd.unique(values))
    distinct = distinct[~np.isnan(distinct)]
    # A sentinel lies beyond the readings, so only the ends need a look.
    ends = np.unique(np.concatenate([distinct[:6], distinct[-6:]])).tolist()
    suspects = [v for v in ends if ranges.is_code(v)]
    rest = distinct[~np.isin(distinct, suspects)]
    outside = rest[(rest < low) | (rest > high)]
    if len(outside) > max(2, 0.05 * len(rest)):  # the name misled us: a furnace, say
        kind, low, high, outside = None, -np.inf, np.inf, rest[:0]
    rest = rest[(rest >= low) & (rest <= high)]

    found = outside.tolist()
    for value in suspects:
        is_freak = kind in ("temperature", "wind speed") and value >= 2 * max([49, *rest[-1:]])
        if is_freak or not low <= value <= high:
            found.append(value)
        elif _stands_apart(value, rest, values):
            if value == 999 and _may_reach_999(name, kind, unit, rest):
                report.warn(
                    f"kept 999 in {name}, though it is far above the other readings; "
                    "if it means no reading, set missing (--missing) to 999"
                )
            else:
                found.append(value)
    # Noise around zero takes many values; a flag takes one, again and again.
    below = rest[rest < 0].tolist()
    is_flag = kind == "concentration" and len(below) == 1 and below[0] in _FLAGS
    if is_flag and np.sum(values == below[0]) >= 3:
        found += below
    return found


def _stands_apart(value: float, rest: np.ndarray, values: np.ndarray) -> bool:
    """Whether no reading comes near a value that is often used as a sentinel."""
    if not len(rest):
        return value < 0 or value >= 9999
    if value < 0:
        keeps_recurring = value <= -999 and value < rest[0] and np.sum(values == value) >= 3
        return bool(rest[0] > value / 2 or keeps_recurring)
    return bool(value >= 999 and value > 3 * np.abs(rest).max())


def _may_reach_999(name: str, kind: str | None, unit: str | None, rest: np.ndarray) -> bool:
    """Smoke can take particulates to 999 µg/m³ from clean air; nothing takes CO to 999 mg/m³."""
    if kind == "concentration":
        return unit not in _SMALL_UNITS and not (quantity(name) == "CO" and rest[-1] < 100)
    return kind is None and rest[-1] > 100
