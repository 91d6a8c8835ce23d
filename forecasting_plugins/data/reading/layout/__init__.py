"""The first stage: where the readings are in a file.

`sheets` and `delimited` make cells, `rows` sorts them into readings and the rest, `headers` reads
the names above them, and `blocks` puts the two together.
"""

import dataclasses
from pathlib import Path

from forecasting_plugins.data.reading.columns import Block
from forecasting_plugins.data.reading.layout.blocks import find_blocks, stack_hours
from forecasting_plugins.data.reading.layout.sheets import read_sheets
from forecasting_plugins.data.reading.options import Options, Report
from forecasting_plugins.data.words import first_few
from metaheur.errors import UsageError


def read_blocks(path: Path, options: Options, report: Report) -> list[Block]:
    """Every run of readings in a file, with its header."""
    sheets = read_sheets(path, options, report)
    found = {sheet.name: find_blocks(sheet, options, report) for sheet in sheets}
    with_readings = {name: blocks for name, blocks in found.items() if blocks}
    if not with_readings:
        raise UsageError(
            f"{path.name} has no rows with a date; if it has, name the columns that hold it with "
            "time (--time), or all columns with columns (--columns) if there is no header"
        )
    if skipped := [repr(name) for name in found if name not in with_readings]:
        report.note(f"{path.name}: no dated rows in sheet {first_few(skipped)}")
    if len(with_readings) > 1:
        for name, blocks in with_readings.items():
            for block in blocks:
                block.source = dataclasses.replace(block.source, title=block.source.title or name)
    return [stack_hours(block) for blocks in with_readings.values() for block in blocks]
