"""Units as people write them in headers."""

import functools
import re
import unicodedata

_PER_VOLUME = r"g\s*(?:[/_]|per|\s|[.·]|(?=m))\s*m(?:t|eter|etre)?\s*(?:\^|\*\*)?\s*[-−]?\s*3"
_CONCENTRATIONS = {
    "µg/m³": rf"(?:[uμ?�]|mc){_PER_VOLUME}|micrograms?(?:/| per )cubic met(?:er|re)|微克/立方米",
    "mg/m³": rf"m{_PER_VOLUME}|milligrams?(?:/| per )cubic met(?:er|re)|毫克/立方米",
    "ng/m³": rf"n{_PER_VOLUME}|nanograms?(?:/| per )cubic met(?:er|re)",
    "ppb": r"ppbv?|parts per billion|nmol/mol",
    "pphm": r"pphm",
    "ppm": r"ppmv?|parts per million|[uμ]mol/mol",
}
_CONCENTRATION = re.compile(
    "(?<![a-z])(?:"
    + "|".join(f"({pattern})" for pattern in _CONCENTRATIONS.values())
    + ")(?![a-z])"
)
_OTHER = re.compile(
    r"%|percent|pct|[°o]\s*[cf]?|deg(?:rees?)?\.?[ _]?(?:[cfmn]|celsius|fahrenheit|compass)?|[cfk]"
    r"|celsius|fahrenheit|kelvin|[hk]?pa|mb(?:ar)?|bar|millibars?|mm ?hg|in ?hg|[mck]?m|in|ft"
    r"|mph|kph|kmh|kts?|knots|ms-1|[km]?wh?|m?v|db ?a?|lux|ntu|[a-zμ#%]+\d?(?:/[a-z]+[\^*]*\d?)+"
)
# What becomes of µg/m³ in a UTF-8 file that a program once took for Latin-1 or GBK.
_GARBLED = str.maketrans({"Â": "", "碌": "µ", "鲁": "³"})
_BRACKETED = re.compile(r"(.*\S)[\s_]*[(\[（]([^()\[\]]*)[)\]）]")


def concentration_unit(text: str) -> str | None:
    """The usual spelling of a concentration unit named anywhere in `text`."""
    found = _CONCENTRATION.search(_fold(text))
    return list(_CONCENTRATIONS)[found.lastindex - 1] if found and found.lastindex else None


@functools.lru_cache(maxsize=4096)
def tidy_unit(text: str) -> str | None:
    """`text` as a unit, or None if it is something else."""
    bare = text.strip(" ()[]（）")
    return concentration_unit(bare) or (bare if _OTHER.fullmatch(_fold(bare)) else None)


@functools.lru_cache(maxsize=4096)
def split_unit(header: str) -> tuple[str, str | None]:
    """Split "CO (mg/m3)" or "co_ppm" into a name and a unit. "CO(GT)" has no unit."""
    header = header.strip()
    if bracketed := _BRACKETED.fullmatch(header):
        name, inside = bracketed.groups()
        if not inside.strip() or tidy_unit(inside):
            return name.rstrip("_"), tidy_unit(inside)
    for gap in re.finditer(r"[\s_,/]+(?:in\s+)?", header):
        rest = _fold(header[gap.end() :])
        # One letter after a name, as in "sensor_c", is as likely a label as a unit.
        is_other = _OTHER.fullmatch(rest) and (len(rest) > 1 or rest in "%°")
        if gap.start() and (_CONCENTRATION.match(rest) or is_other):
            return header[: gap.start()], tidy_unit(header[gap.end() :])
    return header, concentration_unit(header)


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text.translate(_GARBLED)).casefold()
