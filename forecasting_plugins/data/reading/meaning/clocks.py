"""Times of day and offsets from UTC, in seconds."""

import re

import numpy as np
import pandas as pd

from forecasting_plugins.data.reading.columns import Column
from forecasting_plugins.data.reading.spelling import CLOCK

DAY = 86_400
# CST and IST are left out: each names several zones.
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2}
_ZONE_HOURS |= {"mez": 1, "mesz": 2, "eet": 2, "eest": 3, "aest": 10, "aedt": 11}
_ZONE_HOURS |= {"est": -5, "edt": -4, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}


def clock_seconds(text: str) -> float | None:
    """Seconds since midnight of "18.00.00", "6 pm", "1800" or "24:00". None: no such time."""
    if re.fullmatch(r"\d{3,6}", text):
        text = ":".join(re.findall("..", text.zfill(len(text) + len(text) % 2)))
    if not re.fullmatch(CLOCK, text):
        return None
    start = re.split("[-–~]", text)[0]
    hour, minute, second, fraction = [*re.findall(r"\d+", start), "0", "0", "0"][:4]
    hours = int(hour)
    if half := re.search("[ap]", start):
        if hours > 12:
            return None
        hours = hours % 12 + 12 * (half[0] == "p")
    seconds = hours * 3600 + int(minute) * 60 + float(f"{second}.{fraction}")
    return seconds if int(minute) < 60 and int(second) < 60 and seconds <= DAY else None


def offset_seconds(zone: str) -> float | None:
    """How far ahead of UTC "+05:30" or "cest" is. None: not known."""
    if found := re.search(r"([-+])(\d\d?):?(\d\d)?(?!\d)", zone):
        sign, hours, minutes = found.groups("0")
        return (
            int(sign + "1") * (int(hours) * 3600 + int(minutes) * 60) if int(hours) < 15 else None
        )
    return _ZONE_HOURS[zone] * 3600 if zone in _ZONE_HOURS else None


def time_of_day(column: Column) -> np.ndarray:
    numbers = loose_numbers(column)
    texts = column.folded.tolist()
    if not np.isnan(numbers).any():
        hundredths = np.round(numbers % 1 * 100, 6)
        if not hundredths.any():  # hours, or hours and minutes as in 930
            width = 2 if numbers.max() <= 24 else 4 if numbers.max() <= 2400 else 6
            texts = [f"{number:0{width}.0f}" for number in numbers]
        elif numbers.max() <= 1:  # a spreadsheet's fraction of a day
            return np.round(numbers * DAY)
        elif not column.folded.str.fullmatch(r"\d\d?\.[0-5]\d").all() or set(hundredths) <= {0, 50}:
            return np.where(numbers <= 24, np.round(numbers * 3600), np.nan)
    return np.array([clock_seconds(text) for text in texts], float)


def loose_numbers(column: Column) -> np.ndarray:
    texts = column.folded.str.replace(",", ".").str.rstrip("年月日")
    return np.array(pd.to_numeric(texts, errors="coerce"), float)


def midnight_closes_day(seconds: np.ndarray) -> bool:
    """Whether rows mostly run 23:00, 00:00 under one date, and then 01:00 under the next."""
    seconds = seconds[np.diff(seconds, prepend=np.nan) != 0]
    midnights = np.flatnonzero(seconds[1:-1] % DAY == 0) + 1
    before, after = (seconds[midnights + k] - seconds[midnights] - DAY for k in (-1, 1))
    closes = (before == -after) & (after > 0) & (after <= DAY / 8)
    return bool(closes.sum() > len(midnights) / 2)
