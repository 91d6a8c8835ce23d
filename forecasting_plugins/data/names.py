"""What a column's name means, whatever its case, punctuation or unit."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable

from forecasting_plugins.data.units import split_unit
from metaheur.errors import UsageError, unknown

_POLLUTANTS = {
    "PM2.5": "pm25|pm2p5|fineparticulatematter|fineparticles|细颗粒物",
    "PM10": "pm10|可吸入颗粒物",
    "PM1": "pm1",
    "O3": "o3|ozone?|ozono|臭氧",
    "NO2": "no2|nitrogendioxide|stickstoffdioxid|二氧化氮",
    "NO": "no|nitricoxide|nitrogenmonoxide|一氧化氮",
    "NOx": "nox|nitrogenoxides(?:asnitrogendioxide)?|氮氧化物",
    "SO2": "so2|sul(?:ph|f)urdioxide|schwefeldioxid|二氧化硫",
    "CO": "co|carbonmonoxide|kohlenmonoxid|一氧化碳",
    "NH3": "nh3|ammonia",
    "Pb": "pb|lead",
}
_WEATHER = {
    "temperature": "t|at|(?:air|ambient)?temp(?:erature?|eratura)?[cf]?|dewp(?:oint)?|温度|气温",
    "humidity": "rh|(?:rel|relative)humidity|humidity|湿度|相对湿度",
    "pressure": "bp|slp|(?:air|barometric|sealevel)?press?(?:ure)?|luftdruck|气压",
    "wind speed": "ws|wspm|wspd|windspeed|风速",
    "wind direction": "wd|cbwd|wdir|wnddir|winddir(?:ec|ection)?|windrichtung|风向",
    "rain": "rf|rain(?:fall)?|precip(?:itation)?|prcp|降水量?|降雨量?",
}
_FILLER = "daily|hourly|mean|average|avg|max|concentration|conc|value|mass|浓度"
_POLLUTANT = re.compile(
    rf"(?:{_FILLER})*(?:(?P<before>1|8|24)(?:h|hr|hour))?"
    rf"(?P<what>{'|'.join(_POLLUTANTS.values())})"
    rf"(?:{_FILLER}|particulatematter|localconditions|principal)*"
    rf"(?:(?P<after>1|8|24)(?:h|hr|hours?|小时))?(?:{_FILLER})*"
)


@functools.lru_cache(maxsize=4096, typed=True)
def key(name: object) -> str:
    """A name without its case, accents and punctuation."""
    text = unicodedata.normalize("NFKD", str(name)).casefold()
    text = re.sub("</?su[bp]>", "", text)
    text = re.sub(r"pm\W*1[._,]0(?!\d)", "pm1", text)  # or PM1.0 would become PM10
    return "".join(filter(str.isalnum, text))


@functools.lru_cache(maxsize=4096)
def stem(name: object) -> str:
    """The key of a name without its unit and any remarks in brackets."""
    bare = split_unit(str(name))[0]
    return key(re.sub(r"(?<=.)[(\[（].*", "", bare))


@functools.lru_cache(maxsize=4096)
def pollutant(name: object) -> tuple[str, int | None] | None:
    """The pollutant that a column holds and, if its name says so, the hours it averages."""
    found = _POLLUTANT.fullmatch(key(split_unit(str(name))[0])) or _POLLUTANT.fullmatch(stem(name))
    if not found:
        return None
    hours = found["before"] or found["after"]
    usual = next(p for p, words in _POLLUTANTS.items() if re.fullmatch(words, found["what"]))
    return usual, int(hours) if hours else None


@functools.lru_cache(maxsize=4096)
def quantity(name: object) -> str | None:
    """What a column measures, if it is a pollutant or weather: "O3", "humidity" and so on."""
    if found := pollutant(name):
        return found[0]
    bare = re.sub(r"\d+m$", "", stem(name))  # the height, in "wind_speed_10m"
    return next((kind for kind, words in _WEATHER.items() if re.fullmatch(words, bare)), None)


def find_column(columns: Iterable[str], name: str) -> str:
    """The column that a user means by `name`: "pm25" finds "PM2.5 (µg/m³)", "o3" finds "Ozone".

    The closest kind of match wins, and two equally close columns are an error.
    """
    columns = list(columns)
    readings: list[Callable[[str], object]] = [
        str,
        key,
        lambda text: key(split_unit(text)[0]),
        pollutant,
    ]
    tests = [(reading, reading(name)) for reading in readings] + [(stem, key(name))]
    for reading, wanted in tests:
        matches = [column for column in columns if wanted and reading(str(column)) == wanted]
        if len(matches) == 1:
            return matches[0]
        if matches:
            choices = " or ".join(map(repr, matches))
            raise UsageError(f"{name!r} could mean {choices}; give the full name")
    raise unknown("column", name, map(str, columns))
