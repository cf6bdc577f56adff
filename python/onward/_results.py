"""The engine's columns as Arrow tables. pyarrow is imported on first use."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa


def result_table(columns: Mapping[str, Any]) -> pa.Table:
    """Wraps the engine's arrays, with no copy of the large ones."""
    import pyarrow as pa

    return pa.Table.from_arrays([_wrap(column) for column in columns.values()], list(columns))


def _wrap(column: Any) -> pa.Array:
    """From buffers, since pa.array() would import pandas. bindings/arrays.h has the forms of a column."""
    import numpy as np
    import pyarrow as pa

    def buffer(values: Any) -> pa.Buffer:
        return pa.py_buffer(np.packbits(values, bitorder="little") if values.dtype == bool else values)

    if isinstance(column, tuple):
        offsets, values = column
        rows, buffers = len(offsets) - 1, [None, buffer(offsets)]
        if not isinstance(values, tuple) and values.itemsize == 1:
            return pa.Array.from_buffers(pa.large_string(), rows, [*buffers, buffer(values)])
        items = _wrap(values)
        return pa.Array.from_buffers(pa.large_list(items.type), rows, buffers, children=[items])
    known = None
    if isinstance(column, dict):
        known = buffer(~np.isnan(column["numbers"]))
        column = np.nan_to_num(column["numbers"]).astype(column["type"])
    return pa.Array.from_buffers(pa.from_numpy_dtype(column.dtype), len(column), [known, buffer(column)])
