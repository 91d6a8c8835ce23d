"""What the rows above a run of readings say: names, units and stations."""

import re
from dataclasses import dataclass

from forecasting_plugins.data.names import key, pollutant, quantity
from forecasting_plugins.data.reading.roles import names_time, role
from forecasting_plugins.data.reading.spelling import is_number, is_stamp
from forecasting_plugins.data.units import split_unit, tidy_unit

Row = list[str]
_STATISTIC = re.compile("^(?:min|max|mean|av|med|std|conc|val|status|flag|unit|aqi|count)")


@dataclass
class Header:
    names: Row
    units: list[str | None]
    stations: Row | None = None  # for each column, where stations stand side by side


def filled(row: Row) -> Row:
    return [cell for cell in row if cell]


def heads_time(row: Row, anchor: int) -> bool:
    """Whether a row names the column of dates, and is not a title like "Date, 2024-01-05"."""
    return (
        names_time(row[anchor])
        and len(filled(row)) > 1
        and not any(map(is_stamp, row))
        and not is_units(row, anchor)
    )


def is_units(row: Row, anchor: int) -> bool:
    cells = [cell for place, cell in enumerate(row) if cell.strip("-") and place != anchor]
    units = [cell for cell in cells if tidy_unit(cell)]
    return bool(units) and len(units) >= len(cells) / 2 and not any(map(quantity, cells))


def pick_header(rows: list[Row], anchor: int) -> int | None:
    """Which of the rows above the readings names the columns: the last of the fullest."""
    named = [k for k, row in enumerate(rows) if heads_time(row, anchor)]
    choices = named or [
        k
        for k, row in enumerate(rows)
        if filled(row[:anchor] + row[anchor + 1 :]) and not is_units(row, anchor)
    ]
    # A lone row such as "time,v" only looks like units.
    choices = choices or [k for k, row in enumerate(rows) if names_time(row[anchor])]
    return max(choices, key=lambda k: (len(filled(rows[k])), k), default=None)


def read_header(above: list[Row], row: Row, below: list[Row], anchor: int) -> Header:
    """Join the header row with the rows of units and of group names around it."""
    names = [" ".join(name.split()) for name in row]
    names[0] = names[0].removeprefix("#").strip() or names[0]
    units = [split_unit(name)[1] for name in names]
    for other in below + above[-1:]:
        if is_units(other, anchor):
            units = [unit or tidy_unit(cell) for unit, cell in zip(units, other, strict=True)]
    above, below = (
        [other for other in rows if any(map(key, other)) and not is_units(other, anchor)]
        for rows in (above, below)
    )

    if below and _continues(names, below[0]):
        lower = [low or name for low, name in zip(below[0], names, strict=True)]
        groups = [name if low else "" for low, name in zip(below[0], names, strict=True)]
        units = [unit or split_unit(name)[1] for unit, name in zip(units, lower, strict=True)]
        return _grouped(_carried(groups, lower), lower, units)
    for other in [row for row in above if stated_station(row)] + above[::-1]:
        groups = _carried(other, names)
        if _repeats(names) and not _repeats(names, groups):
            return _grouped(groups, names, units)
        if _lists_sites(other, names):
            return Header(names, units, groups)
    if above:  # cells merged down the two rows of a header keep their text in the upper one
        names = [n or (up if role(up)[0] else "") for n, up in zip(names, above[-1], strict=True)]
    return Header(names, units)


def stated_station(row: Row) -> str:
    """The station in a title such as "Site Name,,Dundee" or "# Station: Dundee"."""
    cells = filled(row)
    label, *values = [*re.split("[:：=]", cells[0], maxsplit=1), *cells[1:]] if cells else [""]
    values = filled([value.strip() for value in values])
    names_station = role(label.strip("# ")) in (("station", 0), ("station", 1))
    return values[0] if values and names_station and "latitude" not in key(values[0]) else ""


def _repeats(names: Row, groups: Row | None = None) -> bool:
    """Whether two columns of readings have the same name (in the same group)."""
    pairs = zip(groups or [""] * len(names), names, strict=True)
    keys = [(group, name) for group, name in pairs if role(name)[0] in (None, "value")]
    return len(set(keys)) < len(keys)


def _continues(names: Row, lower: Row) -> bool:
    """Whether the row under the header is its second half."""
    if len(filled(lower)) < 2 or any(map(is_number, lower)):
        return False
    has_holes = any(low and not name for name, low in zip(names, lower, strict=True))
    names_readings = any(map(quantity, lower)) and not any(map(quantity, names))
    return has_holes or names_readings or _repeats(names)


def _carried(row: Row, names: Row) -> Row:
    """Each column's group. A merged cell holds its text in its first column only."""
    groups, current = [], ""
    for cell, name in zip(row, names, strict=True):
        is_key = role(name)[0] in ("time", "part", "station", "counter")
        current = current if is_key else cell or current
        groups.append("" if is_key else current)
    return groups


def _lists_sites(row: Row, names: Row) -> bool:
    """Whether a row like "Site Name,,Leeds,,York" puts a site over each group of pollutants."""
    places = [place for place, cell in enumerate(row) if cell][1:]
    return (
        role(row[0])[0] == "station"
        and len(places) > 1
        and places[-1] - places[0] >= len(places)
        and all(pollutant(names[place]) for place in places)
    )


def _grouped(groups: Row, names: Row, units: list[str | None]) -> Header:
    """Of two rows, one may name stations. Otherwise they join, as "Temp" over "Max" does."""
    units = [unit or split_unit(group)[1] for unit, group in zip(units, groups, strict=True)]
    if any(map(quantity, names)) and not any(map(quantity, groups)):
        return Header(names, units, groups if _repeats(names) else None)
    lower = [name for group, name in zip(groups, names, strict=True) if group]
    if (
        _repeats(names)
        and all(map(pollutant, filled(groups)))
        and not any(_STATISTIC.search(key(n)) for n in lower)
    ):
        stations = [name if group else "" for group, name in zip(groups, names, strict=True)]
        return Header([g or name for g, name in zip(groups, names, strict=True)], units, stations)
    joined = [f"{group} {name}".strip() for group, name in zip(groups, names, strict=True)]
    return Header(joined, units)
