"""Say in one line why a rule or a formula does not compile.

numba's report wraps a helper's error in those of its callers, so the deepest cause comes last and
the deepest place first. The whole report stays with the exception, as its cause.
"""

import os
import re

import numba

from metaheur.errors import UsageError, unknown
from metaheur.kernels.state import Layout

_NOT_THEIRS = tuple(os.path.dirname(file) + os.sep for file in (__file__, numba.__file__))


def explain(error: Exception, layout: Layout) -> UsageError:
    report = re.sub(r"\x1b\[\d+m", "", str(error))  # numba's colours
    return UsageError(f"{_place(report)} cannot be compiled: {_cause(report, layout)}")


def _place(report: str) -> str:
    for file, line in re.findall(r"During: .* at (.+) \((\d+)\)$", report, re.MULTILINE):
        if not file.startswith(_NOT_THEIRS):
            return f"line {line} of {file}"
    return ["a kernel", *re.findall(r">>> (\w+)", report)][-1]


def _cause(report: str, layout: Layout) -> str:
    if "NRT required" in report or "Only accept returning of array" in report:  # inside x.max()
        return "it makes a list or an array, which kernels cannot; loop over the coordinates"
    deepest = re.split(r"Failed in nopython mode pipeline.*", report)[-1].strip()
    deepest = re.sub(r"State[0-9a-f]{12}", "s", deepest)
    if field := re.match(r"Unknown attribute '(\w+)' of type s\b|.*setattr: \(s\)\.(\w+)", deepest):
        hint = unknown("field", field[1] or field[2], [name for name, *_ in layout])
        return f"{str(hint).partition(';')[0]}; declare your own in `options` or `fields`"
    if call := re.match(r"No implementation of .*\s+>>> (.+)", deepest):
        return f"there is no {call[1]}"
    return deepest.partition("\n")[0]
