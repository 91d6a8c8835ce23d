"""Wind directions written as compass points."""

import pandas as pd

from forecasting_plugins.data.names import quantity
from forecasting_plugins.data.reading.columns import Column

CALM = "c|cv|calm|var|vrb|variable|静风|无持续风向"  # no direction, which is not a fault
_POINTS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
_CHINESE = "北 北东北 东北 东东北 东 东东南 东南 南东南 南 南西南 西南 西西南 西 西西北 西北 北西北"
_ENGLISH = {point: 22.5 * k for k, point in enumerate(_POINTS.split())}
_LANGUAGES = [
    _ENGLISH | {point: 22.5 * k for k, point in enumerate(_CHINESE.split())},
    {point.replace("e", "o"): angle for point, angle in _ENGLISH.items()},  # O for Ost
    {point.replace("w", "o"): angle for point, angle in _ENGLISH.items()},  # O for Ouest, Oeste
]


def degrees(column: Column) -> pd.Series | None:
    """The bearing of each distinct cell, if the column holds compass points."""
    if len(column.texts) > 500 or not column.folded.str.contains("^[nsewo东南西北]").any():
        return None
    points = column.folded.str.replace(
        r"(n)orth|(s)outh|(e)ast|(w)est|[- 风]", r"\1\2\3\4", regex=True
    )
    readings = [points.map(language).astype(float) for language in _LANGUAGES]
    english, german, french = (reading.count() for reading in readings)
    # With as many points known to both, "O" could be east or west: leave it unread.
    bearings = readings[
        0 if german == french or english >= max(german, french) else 1 + (french > german)
    ]
    if quantity(column.name) == "wind direction":
        numbers = pd.to_numeric(column.folded, errors="coerce")
        return bearings.fillna(numbers) if bearings.notna().any() else None
    # Under another name, N, S and the like are as likely flags or regions.
    return bearings if bearings.nunique() > max(4, len(bearings) / 2) else None
