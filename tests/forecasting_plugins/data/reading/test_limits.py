import gzip
import zipfile

import pandas as pd
import pyarrow as pa
import pytest

from forecasting_plugins.data import limits
from metaheur.errors import UsageError

TABLE = pd.DataFrame({"time": pd.date_range("2024-01-13", periods=100), "a": 1, "b": 2})
WRITERS = {"xlsx": "to_excel", "parquet": "to_parquet"}


@pytest.mark.parametrize(
    ("limit", "size", "suffix"),
    [
        ("MAX_BYTES", 1000, "csv"),
        ("MAX_BYTES", 1000, "csv.gz"),
        ("MAX_WORKBOOK_BYTES", 10_000, "xlsx"),
        ("MAX_COLUMNS", 2, "csv"),
        ("MAX_COLUMNS", 2, "parquet"),
        ("MAX_CELLS", 299, "csv"),
        ("MAX_VALUES", 199, "csv"),
    ],
)
def test_a_file_past_a_limit_is_refused(read, tmp_path, monkeypatch, limit, size, suffix):
    path = tmp_path / f"a.{suffix}"
    getattr(TABLE, WRITERS.get(suffix, "to_csv"))(path, index=False)
    assert len(read(path)) == 100
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(UsageError, match=f"limit of {size:,}"):
        read(path)


def test_running_out_of_memory_is_not_blamed_on_the_file(read, monkeypatch):
    def fail(*_):
        raise pa.ArrowMemoryError

    monkeypatch.setattr(pa.csv, "read_csv", fail)
    with pytest.raises(UsageError, match="not enough memory"):
        read(TABLE.to_csv())


def test_archives_are_refused_with_the_cause(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", TABLE.to_csv())
    with pytest.raises(UsageError, match="is an archive; unpack it"):
        read(tmp_path / "a.zip")
    (tmp_path / "cut.csv.gz").write_bytes(gzip.compress(TABLE.to_csv().encode())[:-20])
    with pytest.raises(UsageError, match="cannot read"):
        read(tmp_path / "cut.csv.gz")
