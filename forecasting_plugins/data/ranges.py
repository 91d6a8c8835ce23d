"""The values that a known quantity can take, and the codes that stand for "no reading"."""

import re

import numpy as np

from forecasting_plugins.data.names import pollutant, quantity, stem

_CODE = re.compile(
    r"-?9{2,}(\.9+)?|-(200|111+|222+|555+|666+|777+|888+|999[0-8]|3276[78])|888+|32767|65535"
    r"|-?214748364[78]|4294967295|-9{2,}0{7,}"
)
_FILL_VALUE = 1e20  # and above, as in NetCDF
# What can be measured, in any usual unit. An analyser near zero reads a little below it.
_POSSIBLE = {
    "concentration": (-50, 1e6),
    "temperature": (-98, 340),
    "humidity": (0, 110),
    "pressure": (1e-9, 120_000),
    "wind speed": (0, 400),
    "wind direction": (-180, 360),
    "rain": (0, 2000),
}


def kind_of(name: str) -> str | None:
    """The key of a column's physical range, such as "concentration" or "humidity"."""
    return "concentration" if pollutant(name) or stem(name) == "aqi" else quantity(name)


def possible(kind: str | None) -> tuple[float, float]:
    return _POSSIBLE.get(kind or "", (-np.inf, np.inf))


def is_code(value: float) -> bool:
    digits = f"{value:.7g}" if abs(value) < 1e7 else f"{value:.0f}"  # float32 has -99.9000015
    return abs(value) >= _FILL_VALUE or bool(_CODE.fullmatch(digits))
