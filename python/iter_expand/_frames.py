"""Rows of `layout := 'proteo'` as the DataFrame that Proteo's script would have made: tuples, dtypes and all."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import pairwise
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray


def frame(connection: duckdb.DuckDBPyConnection, rows: str, keys: str, cells: pd.DataFrame | None) -> pd.DataFrame:
    """`rows` is in Proteo's layout, and `keys` gives the same rows in the default one.

    `cells` is the pickled table that they came from, if any: its cells decide whether whole numbers are ints.
    """
    table = connection.sql(rows).to_arrow_table()
    key = connection.execute(f"SELECT run_id, group_idx, phase_idx, is_async FROM ({keys})").fetchnumpy()
    # Lists other than T_stages are the same throughout a segment, so its rows share one tuple, as in the script.
    starts = np.flatnonzero(np.r_[True, np.any([np.diff(np.asarray(part)) != 0 for part in key.values()], axis=0)])
    lengths = np.diff(np.r_[starts, len(table)])
    groups: list[Any] = list(zip(key["run_id"][starts].tolist(), key["group_idx"][starts].tolist(), strict=True))

    def column(name: str, values: Any) -> NDArray[Any]:
        if name == "T_stages":
            return _objects(_lists(values, None), len(values))
        if pa.types.is_list(values.type):
            return np.repeat(_objects(map(tuple, _lists(values.take(starts), _as_loaded)), len(starts)), lengths)
        if values.null_count == len(values):
            return np.full(len(values), None)
        numbers: NDArray[Any] = values.to_numpy(zero_copy_only=False)
        if pa.types.is_integer(values.type) and not values.null_count:
            return numbers.astype(np.int64)
        if name in ("FactorS", "T_iter") and (numbers == np.round(numbers)).all() and were_ints(name):
            return numbers.astype(np.int64)
        return numbers

    def were_ints(name: str) -> bool:
        if cells is None:
            return True
        original = next(values for label, values in cells.items() if str(label).lower() == name.lower()).to_numpy()
        return all(np.asarray(original[run][group]).dtype.kind == "i" for run, group in groups)

    return pd.DataFrame({name: column(name, table[name].combine_chunks()) for name in table.column_names})


def _lists(lists: Any, convert: Callable[[Any], Any] | None) -> list[list[Any]]:
    values = lists.flatten().to_numpy(zero_copy_only=False).tolist()
    if convert:
        values = list(map(convert, values))
    offsets = lists.offsets.to_numpy()
    return [values[start:end] for start, end in pairwise((offsets - offsets[0]).tolist())]


@cache
def _as_loaded(value: str | float) -> str | float:
    """Proteo's loader makes an int of whatever is whole, and leaves `1/2` as text."""
    return value if (isinstance(value, str) and "/" in value) or float(value) % 1 != 0 else int(value)


def _objects(values: Iterable[Any], count: int) -> NDArray[np.object_]:
    return np.fromiter(values, dtype=object, count=count)
