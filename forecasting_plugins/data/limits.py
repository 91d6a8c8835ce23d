"""The limits of size, each checked before the memory is taken."""

import contextlib
from collections.abc import Iterator

from metaheur.errors import UsageError

MAX_BYTES = 3 * 10**9  # of the files together, and of each once unpacked
MAX_WORKBOOK_BYTES = 10**9  # unpacked; each of its cells becomes a Python object
MAX_CELLS = 500_000_000  # of the files together
MAX_COLUMNS = 10_000
MAX_VALUES = 250_000_000  # of a table: 2 GB of floats


def check(what: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise UsageError(
            f"{what} would pass the limit of {limit:,} {unit}; "
            "use fewer stations, variables or years at a time"
        )


def check_table(rows: int, columns: int) -> None:
    check(f"{rows:,} rows of {columns:,} variables", rows * columns, MAX_VALUES, "values")


@contextlib.contextmanager
def within_memory() -> Iterator[None]:
    """For a process that is allowed less than these limits need, as under `ulimit -v`."""
    try:
        yield
    except MemoryError:
        raise UsageError(
            "there is not enough memory; use fewer stations, variables, years, horizons or lags"
        ) from None
