"""Turns Python arguments into the engine's."""

import os
from collections.abc import Iterable, Sequence
from typing import SupportsFloat, TypedDict

Path = str | os.PathLike[str]
Id = str | int
# A name, or a position from 1.
Column = str | int


class InputError(ValueError):
    """A mistake that the caller can mend."""

    __module__ = "onward"

    #: "bad_value", "not_found", or "unsupported" if this model cannot answer.
    kind: str = "bad_value"
    #: The argument at fault, if the message names one.
    option: str | None = None


class LogOptions(TypedDict, total=False):
    """How to read a click log, where the usual column names do not settle it."""

    format: str
    session: Column
    item: Column
    time: Column
    time_format: str
    order: Column
    user: Column
    gap: float
    type_column: Column
    types: str | Sequence[Id]
    copies: str
    row_order: str
    missing: Id | Sequence[Id]
    real: Id | Sequence[Id]
    min_count: int
    max_bad_rows: int


class TripOptions(TypedDict, total=False):
    """How to read matched trips or GPS, where the usual column names do not settle it."""

    trip: Column
    edges: Column
    vehicle: Column
    lon: Column
    lat: Column
    geometry: Column
    time: Column
    time_format: str
    time_zone: str
    row_order: str
    cut_minutes: float
    max_bad_rows: int


def as_path(path: Path) -> str:
    return os.path.expanduser(path)


def as_output(path: Path | None) -> str | None:
    return None if path is None else as_path(path)


def as_id(value: object) -> str:
    """An id as it would be read from a table, where pandas may have made a float of a whole number."""
    if not isinstance(value, str | int) and isinstance(value, SupportsFloat):
        return str(value).removesuffix(".0")
    if isinstance(value, list | tuple | set | dict):
        raise TypeError(f"expected an id, not the {type(value).__name__} {value!r:.40}")
    return value.decode() if isinstance(value, bytes) else str(value)


def as_ids(values: Iterable[Id]) -> list[str]:
    if isinstance(values, str | bytes):
        raise TypeError(f"expected a list of ids, such as [{values!r}], and not one text")
    if hasattr(values, "columns"):
        raise TypeError("expected a list of ids, not a table; give one of its columns")
    return [value if type(value) is str else as_id(value) for value in values]
