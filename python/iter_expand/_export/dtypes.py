"""Arrow's nested types for pandas, such that a Parquet file written from them can be read back.

pandas stores the name of each column's dtype, and cannot parse its own name for an Arrow list. These call themselves
`object`, which is what a list column is when pandas reads it.
"""

from typing import Any, cast

import pandas as pd
import pyarrow as pa


class NestedDtype(pd.ArrowDtype):
    def __str__(self) -> str:
        return "object"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, pd.ArrowDtype) and bool(self.pyarrow_dtype == other.pyarrow_dtype)

    def __hash__(self) -> int:
        return hash(self.name)

    @classmethod
    def construct_array_type(cls) -> Any:
        return NestedArray


class NestedArray(pd.arrays.ArrowExtensionArray):
    @property
    def dtype(self) -> pd.ArrowDtype:
        return storable_dtype(cast(pd.ArrowDtype, super().dtype).pyarrow_dtype)


def storable_dtype(arrow_type: pa.DataType) -> pd.ArrowDtype:
    return NestedDtype(arrow_type) if pa.types.is_nested(arrow_type) else pd.ArrowDtype(arrow_type)
