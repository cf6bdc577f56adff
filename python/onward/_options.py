"""Turns Python arguments into the engine's."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsFloat, TypedDict, TypeVar

Path = str | os.PathLike[str]
Id = str | int
# A name, or a position from 1.
Column = str | int
Options = TypeVar("Options")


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
    cut_minutes: float
    max_bad_rows: int


_RANGES = {
    "k": (1, 10**9),
    "threads": (1, 1024),
    "count": (1, 10**9),
    "seed": (0, 2**64 - 1),
    "min_count": (1, 10**9),
    "min_length": (1, 10**9),
    "max_bad_rows": (0, 10**15),
    "cut_minutes": (0.1, 10**9),
    "test_days": (1e-9, 10**5),
    "test_fraction": (1e-9, 1),
    "train_fraction": (1e-9, 1),
}


def in_range(name: str, value: Any) -> Any:
    least, most = _RANGES[name]
    is_whole = isinstance(least, int)
    if not hasattr(value, "__index__" if is_whole else "__float__"):
        raise TypeError(f"{name} must be a {'whole ' if is_whole else ''}number, not {value!r:.40}")
    if not least <= value <= most:
        raise ValueError(f"{name}: {value} is not a number from {least} to {most}")
    return value


def thread_limit(threads: int | None) -> int:
    return 0 if threads is None else in_range("threads", threads)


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


def fill(options: Options, given: Mapping[str, Any]) -> Options:
    """Sets the engine's options from keyword arguments. None leaves the default."""
    for name, value in given.items():
        if not hasattr(options, name):
            known = ", ".join(field for field in dir(options) if not field.startswith("_"))
            raise TypeError(f"unexpected option {name!r}; the options for reading this table are {known}")
        if value is None:
            continue
        default = getattr(options, name)
        if isinstance(default, str):
            value = str(value)
        elif isinstance(default, list):
            value = as_ids([value] if isinstance(value, str | int) else value)
        elif name in _RANGES:
            in_range(name, value)
        try:
            setattr(options, name, value)
        except TypeError:
            raise TypeError(f"{name} cannot be the {type(value).__name__} {value!r:.40}") from None
    return options


def test_choice(fraction: float | None, days: float | None, start: object) -> dict[str, Any]:
    choice = {"test_fraction": fraction, "test_days": days, "test_from": start}
    if sum(value is not None for value in choice.values()) > 1:
        raise ValueError("give only one of test_fraction, test_days and test_from")
    return choice
