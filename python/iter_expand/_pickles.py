"""Proteo's pickled runs tables, as Parquet that the extension can read."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from iter_expand._output import UsageError
from iter_expand._sql import quiet_connection

# The columns that are in the same place in every layout of Proteo's table.
FIXED_COLUMNS = 21


def read(path: Path) -> pd.DataFrame:
    try:
        frame = pd.read_pickle(path)
    except FileNotFoundError:
        raise
    except Exception as error:
        raise UsageError(f"{path}: not a pickle that pandas {pd.__version__} can read: {error}") from error
    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"{path} holds a {type(frame).__name__}, not a table of runs")
    if frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        # Proteo's scripts go by position, and under pandas 3 they only work on a table whose labels are positions.
        listed = "SELECT column_name FROM iter.glossary() WHERE function_name = 'read_runs' LIMIT ? OFFSET 1"
        names = [name for (name,) in quiet_connection().execute(listed, [FIXED_COLUMNS]).fetchall()]
        frame = frame.rename(columns=dict(enumerate(names)))
    return frame


def write_parquet(frame: pd.DataFrame, path: Path) -> None:
    table = pa.table([_column(cells) for _, cells in frame.items()], names=[str(name) for name in frame.columns])
    pq.write_table(table, path, row_group_size=512, compression="none", use_dictionary=False)


def _column(cells: "pd.Series[Any]") -> Any:
    """Cells that have no one type, such as `(0, '1/2')`, go as JSON text. The extension knows what they mean."""
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return pa.array([_as_text(cell) for cell in cells], pa.large_string())


def _as_text(cell: Any) -> str | None:
    if pd.api.types.is_list_like(cell):
        return json.dumps(cell, default=lambda value: value.tolist()).replace("NaN", "null")
    return None if pd.isna(cell) else str(cell)
