"""How dates and numbers are written in a cell.

The patterns suit both Python's regular expressions and Arrow's, and expect folded text.
"""

import re
import string
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_DATE = "|".join(
    [
        r"\d{4} ?[-/._年] ?\d\d? ?[-/._月] ?\d\d?日?",
        r"\d\d?[-/.] ?\d\d?[-/.] ?\d{4}|\d\d?[-/]\d\d?[-/]\d\d",
        r"\d\d?\.(?:0?[1-9]|1[0-2])\.\d\d",  # but 18.00.00 is a time
        rf"(?:\d{{4}}|\d\d?)(?:st|nd|rd|th)?[-/. ]*{_MONTH}[-/., ]*(?:\d{{4}}|\d\d?)",
        rf"{_MONTH}[-/. ]*\d\d?(?:st|nd|rd|th)?[-/., ]+(?:\d{{4}}|\d\d)",
        r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d",
    ]
)
_TIME = r"\d\d?(?:[:.h时]\d\d?(?:[:.分]\d\d(?:[.,]\d+)?秒?|分)?|[h时点])?(?: ?[ap]\.?m\.?)?"
# Of a period such as "01:00 - 02:00", the start. "01:00-02:00" after a date is an offset.
CLOCK = rf"{_TIME}(?: ?[-–~] ?\d\d?(?::\d\d)?)?"
_ZONE = r"(?:utc|gmt)? ?[-+]\d\d?(?::?\d\d)?(?: utc)?|z|[a-z]{2,3}t|utc|mes?z"
STAMP = (
    rf"{_WEEKDAY}(?P<date>{_DATE})"
    rf"(?:(?:t|,? +t?|_|-|)(?P<clock>{_TIME}(?: [-–~] \d\d?:\d\d)?|\d{{4}}|\d{{6}}))?"
    rf" ?(?P<zone>{_ZONE})?"
    r"(?:\.0+)?"  # 20240113.0, from a program that took the date for a number
)

WITH_POINT = r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d\d\d?)*,\d{3})(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
WITH_COMMA = r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?|,\d+)(?:e[-+]?\d+)?"
NUMBER = f"(?:{WITH_POINT}|{WITH_COMMA})"
AMBIGUOUS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"  # a little over one, or over a thousand?

_STAMP, _NUMBER = re.compile(STAMP), re.compile(NUMBER)
_PADDING = string.whitespace + "\0='\""  # ="..." and '...' keep spreadsheets from changing a cell


def fold(cell: str) -> str:
    """A cell with no padding or capitals, and with plain digits and signs."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
        cell = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), cell)  # of other scripts
    return cell.strip(_PADDING).lower()


def fold_all(cells: pa.Array) -> pa.Array:
    """`fold` for many cells."""
    is_other = pc.invert(pc.string_is_ascii(cells))
    if is_other.true_count:  # normalizing is slow, and often only a header needs it
        plain = pc.replace_substring(pc.utf8_normalize(cells.filter(is_other), "NFKC"), "−", "-")
        if pc.match_substring_regex(plain, r"[^\P{Nd}0-9]").true_count:
            plain = pa.array(map(fold, plain.to_pylist()), plain.type)
        cells = pc.replace_with_mask(cells, is_other, pc.utf8_lower(plain))
    return pc.ascii_lower(pc.ascii_trim(cells, _PADDING))


def is_stamp(cell: str) -> bool:
    """Whether a cell is a date, with or without a time of day."""
    return len(cell) > 5 and _STAMP.fullmatch(fold(cell)) is not None


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with either decimal mark."""
    return _NUMBER.fullmatch(fold(cell)) is not None
