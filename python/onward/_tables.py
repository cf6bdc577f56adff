"""Tables in and out. pyarrow is imported on first use, which keeps the command quick to start."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol

from . import _core
from ._options import Path, as_id, as_ids, as_path

if TYPE_CHECKING:
    import pyarrow as pa


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


# A file or Parquet folder, a data frame, or columns by name.
Table = Path | ArrowStream | Mapping[str, Any]
# One table, a list of paths or frames, a list of records, or a list of sessions or trips as lists of ids.
Data = Table | Iterable[Any]


def sources(data: Data | None, list_column: str) -> list[_core.Source]:
    """What the engine reads `data` from. Lists of ids become the column `list_column`."""
    if data is None:
        return []
    if _is_table(data) or _is_series(data) or isinstance(data, Mapping) or not isinstance(data, Iterable):
        return [source(data, list_column)]
    if getattr(data, "ndim", 1) > 1:
        raise ValueError("an array could hold events or sessions; give a frame of events, or lists of ids")
    parts: list[Any] = list(data)
    if not parts:
        raise ValueError("the list is empty, so there is nothing to read")
    if all(map(_is_table, parts)):
        return [source(part) for part in parts]
    if all(isinstance(part, Mapping) for part in parts):
        names = dict.fromkeys(name for record in parts for name in record)
        return [source({name: [record.get(name) for record in parts] for name in names})]
    # As a database cursor gives them.
    if list_column == "items" and all(isinstance(row, tuple) and len(row) == len(parts[0]) for row in parts):
        raise ValueError(
            "equally long tuples could be events or sessions; give events as a frame, and sessions as lists"
        )
    return [source({list_column: [as_ids(ids) for ids in parts]})]


def source(data: Any, series_column: str = "items") -> _core.Source:
    if isinstance(data, str | os.PathLike):
        return _core.Source(as_path(data))
    name = "the table" if isinstance(data, Mapping) else f"the {type(data).__name__}"
    if _is_series(data):  # Of lists, as grouping clicks by session gives.
        data = data.to_frame(series_column)
        index = getattr(data, "index", None)
        if index is not None and index.names == [None] and index.is_unique and index.dtype.kind != "M":
            data = data.rename_axis("session_id" if series_column == "items" else "trip_id")
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):  # A lazy Polars frame.
        data = data.collect()
    return _core.Source(name, _arrow_table(data))


def _is_series(data: object) -> bool:
    return hasattr(type(data), "to_frame")


def _is_table(data: object) -> bool:
    is_frame = hasattr(data, "__arrow_c_stream__") and not _is_series(data)
    return is_frame or isinstance(data, str | os.PathLike)


def _arrow_table(data: Any) -> pa.Table:
    """A table rather than a stream, since the engine may read it twice."""
    import pyarrow as pa

    # Another thread may be halfway through importing pandas, but then this is none of its frames.
    frame: Any = getattr(sys.modules.get("pandas"), "DataFrame", ())
    if isinstance(data, frame):
        # An index with no name only numbers the rows, unless it holds their times.
        if (
            any(name not in (None, *data.columns) for name in data.index.names)
            or data.index.dtype.kind == "M"
        ):
            data = data.reset_index(allow_duplicates=True)
    elif "Object" in map(str, getattr(data, "dtypes", ())):  # Polars would hand over the objects' addresses.
        data = {
            column.name: column.to_list() if str(column.dtype) == "Object" else column.to_arrow()
            for column in data
        }
    elif hasattr(data, "__arrow_c_stream__"):
        return pa.RecordBatchReader.from_stream(data).read_all()
    elif not isinstance(data, Mapping):
        raise TypeError(f"expected a path, a data frame or a list, not {type(data).__name__}")
    columns = list(data.items())
    return pa.table([_arrow_column(values) for _, values in columns], [str(name) for name, _ in columns])


def _arrow_column(values: Any) -> pa.Array:
    import pyarrow as pa

    if isinstance(values, pa.Array):
        return values
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        # Numbers among text, as a spreadsheet gives for ids, or objects such as shapes, whose text is WKT.
        missing = values.isna() if hasattr(values, "isna") else [value is None for value in values]
        return pa.array(
            [None if absent else _as_text(value) for value, absent in zip(values, missing, strict=True)]
        )


def _as_text(value: object) -> str | None:
    import json

    if str(value) == object.__repr__(value):  # Only its address, which is no id.
        return None
    if isinstance(value, list | tuple):
        return json.dumps([_as_text(part) for part in value])
    return str(value) if isinstance(value, set | dict) else as_id(value)
