"""Join the readings of files with different headers into one table."""

import pandas as pd

from forecasting_plugins.data import limits
from forecasting_plugins.data.grid import variables
from forecasting_plugins.data.names import key, pollutant
from forecasting_plugins.data.reading.meaning import Part
from forecasting_plugins.data.reading.options import Report
from forecasting_plugins.data.units import split_unit
from metaheur.errors import UsageError

_LIKE_SCALE = 30  # readings of one unit are closer than this; µg and mg are 1000 apart


def combine(parts: list[Part], report: Report) -> tuple[pd.DataFrame, dict[str, str]]:
    """One frame and its units. A variable keeps the name that it first had."""
    if len(parts) == 1:
        return parts[0].frame, parts[0].units
    zoned = {part.is_utc: part.label for part in parts}
    if len(zoned) > 1:
        raise UsageError(
            f"the times of {zoned[True]} are in UTC, but {zoned[False]} does not give its zone; "
            "set timezone (--timezone)"
        )
    seen: dict[str, pd.Series] = {}
    units: dict[str, str] = {}
    frames = []
    for part in parts:
        renames: dict[str, str] = {}
        for name in variables(part.frame):
            unit, values = part.units.get(name), part.frame[name]
            taken = {*renames.values(), *part.frame.columns} - {name}
            alike = [other for other in seen if other not in taken and _same(other, name)]
            fits = [o for o in alike if _comparable(units.get(o), unit, seen[o], values)]
            target = name if name in fits else fits[0] if fits else name
            if alike and not fits:
                target = f"{name} ({unit or part.label})" if name in seen else name
                report.warn(f"kept {target!r} apart from {alike[0]!r}, as their units differ")
            elif target != name:
                report.note(f"{name!r} in {part.label} is the same variable as {target!r}")
            renames[name] = target
            seen.setdefault(target, values)
            units |= {target: unit} if unit and target not in units else {}
        frames.append(part.frame.rename(columns=renames))
    limits.check_table(sum(map(len, frames)), len(seen))
    return pd.concat(frames, ignore_index=True).astype({"station": "category"}), units


def _same(one: str, other: str) -> bool:
    one, other = split_unit(one)[0], split_unit(other)[0]
    is_plain = "(" not in one + other  # "CO(GT)" and "CO(sensor)" are two things
    return key(one) == key(other) or bool(
        is_plain and pollutant(one) and pollutant(one) == pollutant(other)
    )


def _comparable(unit: str | None, other: str | None, values: pd.Series, others: pd.Series) -> bool:
    if unit and other:
        return _unit_key(unit) == _unit_key(other)
    if not (unit or other) and not pollutant(values.name):
        return True
    low, high = sorted(series[series > 0].median() for series in (values, others))
    return not high > _LIKE_SCALE * low


def _unit_key(unit: str) -> str:
    """The same for "°C", "degC" and "degree C"."""
    text = key(unit)
    for word in ("degrees", "degree", "deg", "elsius", "percent"):
        text = text.replace(word, "")
    return text
