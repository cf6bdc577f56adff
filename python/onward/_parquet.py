"""Opens Parquet for the engine, which links no library for it."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import unquote

if TYPE_CHECKING:
    import pyarrow as pa

# Their folders keep the parts that were deleted or rewritten, and only a log says which ones count.
_TABLE_FORMATS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata": "Iceberg"}


def open_parquet(path: os.PathLike[str] | str) -> pa.RecordBatchReader:
    """A file or a folder of parts. Names of folders such as day=2024-03-01 are columns too."""
    import pyarrow as pa
    from pyarrow import parquet

    path = os.path.abspath(path)  # Never a URL.
    parts = _parts(path)
    keys = [_partition(os.path.relpath(part, path)) for part in parts]
    schema = _common_schema([parquet.read_schema(part) for part in parts], keys)

    def batches() -> Iterator[pa.RecordBatch]:
        for part, values in zip(parts, keys, strict=True):
            with parquet.ParquetFile(part) as file:
                for batch in file.iter_batches():
                    yield pa.record_batch([_column(batch, field, values) for field in schema], schema=schema)

    return pa.RecordBatchReader.from_batches(schema, batches())


def _parts(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    parts = []
    for folder, folders, files in os.walk(path):
        for marker in _TABLE_FORMATS.keys() & folders:
            if marker != "metadata" or "data" in folders:
                raise ValueError(
                    f"it is a {_TABLE_FORMATS[marker]} table, whose files still hold deleted rows; "
                    "load it with that format's library, and give the data frame or a plain export"
                )
        folders[:] = [name for name in folders if not name.startswith(("_", "."))]
        parts += [os.path.join(folder, name) for name in files if not name.startswith(("_", "."))]
    # Writers number their parts without padding, and part-10 follows part-9.
    return sorted(parts, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(40), name))


def _partition(part: str) -> dict[str, str | None]:
    """The values stay text, so that the id 007 is not 7."""
    pairs = [unquote(folder).split("=", 1) for folder in part.split(os.sep)[:-1] if "=" in folder]
    return {key: None if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs}


def _common_schema(schemas: list[pa.Schema], keys: list[dict[str, str | None]]) -> pa.Schema:
    """Every part's columns. One that has numbers in some parts and text in others becomes text.

    One whose parts are nested in different ways is left out.
    """
    import pyarrow as pa

    types: dict[str, set[pa.DataType]] = {}
    for field in (field for schema in schemas for field in schema):
        types.setdefault(field.name, set()).add(field.type)
    for key in (key for values in keys for key in values):
        types.setdefault(key, {pa.string()})

    def common(kinds: set[pa.DataType]) -> pa.DataType | None:
        kinds = kinds - {pa.null()} or kinds
        # Long ids would lose digits as floats.
        if any(map(pa.types.is_floating, kinds)) and any(map(pa.types.is_integer, kinds)):
            return pa.large_string()
        try:
            alone = [pa.schema([("", kind)]) for kind in kinds]
            return pa.unify_schemas(alone, promote_options="permissive").types[0]
        except pa.ArrowException:
            return None if any(map(pa.types.is_nested, kinds)) else pa.large_string()

    return pa.schema([(name, kind) for name, kinds in types.items() if (kind := common(kinds)) is not None])


def _column(batch: pa.RecordBatch, field: pa.Field, partition: dict[str, str | None]) -> pa.Array:
    import pyarrow as pa

    if field.name not in batch.schema.names:
        value = partition.get(field.name)
        return (
            pa.nulls(len(batch), field.type)
            if value is None
            else pa.repeat(value, len(batch)).cast(field.type)
        )
    column = batch.column(field.name)
    if column.type == field.type:
        return column
    if pa.types.is_floating(column.type):
        # Whole numbers first, as Arrow would write a long id with an exponent.
        with contextlib.suppress(pa.ArrowInvalid):
            column = column.cast(pa.int64())
    return column.cast(field.type)
