"""Rows as the DataFrames that Proteo's scripts would have made: tuples, dtypes and all."""

import mmap
import struct
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

# Whether whole numbers were ints in the table that the script would have read.
WereInts = Callable[[Iterable[float]], bool]


def were_ints_in(pickles: Sequence[str], numbers: Iterable[float]) -> bool:
    """Proteo's loader makes an int of whatever is whole. Another writer's pickle has the floats' bytes instead."""
    patterns = [
        form for number in numbers for form in (b"G" + struct.pack(">d", number), struct.pack("<d", number or 1))
    ]
    return not any(_holds(path, Path(path).stat().st_mtime_ns, pattern) for path in pickles for pattern in patterns)


@lru_cache(maxsize=1024)
def _holds(path: str, written_at: int, pattern: bytes) -> bool:
    """`written_at` only keeps the cache from answering for an earlier file of that name."""
    with Path(path).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(pattern) >= 0


def iterations_frame(table: pa.Table, keys: dict[str, Any], were_ints: WereInts) -> pd.DataFrame:
    """Of iterations or stages. `keys` are columns that all stay the same throughout a segment."""
    # Lists other than T_stages are the same there too, so its rows share one tuple, as in the script.
    starts = np.flatnonzero(np.r_[True, np.any([np.diff(np.asarray(part)) != 0 for part in keys.values()], axis=0)])
    lengths = np.diff(np.r_[starts, len(table)])

    def column(name: str, values: Any) -> NDArray[Any]:
        if not pa.types.is_list(values.type):
            return _numbers(values, were_ints)
        if name == "T_stages":
            return _objects(_lists(values), len(values))
        return np.repeat(_objects(map(_as_loaded, _lists(values.take(starts))), len(starts)), lengths)

    return pd.DataFrame({name: column(name, table[name].combine_chunks()) for name in table.column_names})


def nested_frame(table: pa.Table, own: int, as_lists: Sequence[str]) -> pd.DataFrame:
    """Of runs or resizes. The first `own` columns are Proteo's; the cells of `as_lists` are lists there, not tuples."""

    def column(name: str, values: Any) -> Any:
        if not pa.types.is_list(values.type) and not name.endswith("Strategy"):
            return _numbers(values, lambda _: True)
        cells = list(map(_as_loaded, values.to_pylist()))
        return pd.Series(
            [list(cell) for cell in cells] if name in as_lists else cells, dtype=None if len(cells) else object
        )

    frame = pd.DataFrame({name: column(name, table[name].combine_chunks()) for name in table.column_names[:own]})
    for name in table.column_names[own:]:
        values = table[name].to_pandas()
        # With a gap among them, pandas would make whole numbers floats.
        is_objects = values.dtype.kind == "O" or (pa.types.is_integer(table[name].type) and table[name].null_count)
        frame[name] = pd.Series(table[name].to_pylist(), dtype=object) if is_objects else values
    # pandas 1.5, which Proteo documents, knows no later type of strings.
    return frame.set_axis(pd.Index(table.column_names, dtype=object), axis="columns")


def _numbers(values: Any, were_ints: WereInts) -> NDArray[Any]:
    if values.null_count == len(values):
        return np.full(len(values), None)
    numbers: NDArray[Any] = values.to_numpy(zero_copy_only=False)
    if pa.types.is_integer(values.type) and not values.null_count:
        return numbers.astype(np.int64)
    is_whole = (
        pa.types.is_floating(values.type) and (np.abs(numbers) < 2**53).all() and (numbers == np.round(numbers)).all()
    )
    return numbers.astype(np.int64) if is_whole and were_ints(np.unique(numbers)[:8]) else numbers


def _lists(lists: Any) -> list[list[Any]]:
    values = lists.flatten().to_numpy(zero_copy_only=False).tolist()
    offsets = lists.offsets.to_numpy()
    return [values[start:end] for start, end in pairwise((offsets - offsets[0]).tolist())]


def _as_loaded(cell: Any) -> Any:
    """Proteo's loader makes tuples, an int of whatever is whole, and leaves `1/2` as text."""
    if isinstance(cell, list):
        return tuple(map(_as_loaded, cell))
    is_whole = cell.is_integer() if isinstance(cell, float) else isinstance(cell, str) and "/" not in cell
    return int(cell) if is_whole else cell


def _objects(values: Iterable[Any], count: int) -> NDArray[np.object_]:
    return np.fromiter(values, dtype=object, count=count)
