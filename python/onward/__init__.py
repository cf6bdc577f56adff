"""Onward learns where a path goes next: the next item of a shop session, the next road of a trip.

    model = onward.SessionModel.train("clicks.csv")   # or a pandas, Polars or Arrow table
    model.recommend(["a", "b"], k=20)                 # [(id, score), ...]
    model.save("shop.onward")
    onward.load("shop.onward")

    onward.RouteModel.train(trips, network="city/")

Ids are text. Bad input raises InputError, a ValueError, and a file that cannot be read or written OSError.
Notes on what was skipped or assumed go to the logger "onward".
"""

from typing import Any

from . import _core
from ._options import InputError, Path, as_path
from ._training import STOP, EpochResult
from .network import Network, split_trips
from .routes import RouteDataset, RouteModel
from .sessions import Recommendations, SessionDataset, SessionModel, check_sessions, split_sessions

__all__ = [
    "STOP",
    "EpochResult",
    "InputError",
    "Network",
    "Recommendations",
    "RouteDataset",
    "RouteModel",
    "SessionDataset",
    "SessionModel",
    "check_sessions",
    "info",
    "load",
    "split_sessions",
    "split_trips",
]
__version__: str = _core.version


def load(
    path: Path, *, threads: int | None = None, device: str = "cpu", precision: str = "auto"
) -> SessionModel | RouteModel:
    """Opens a model file of either kind. `threads` limits each of its queries."""
    kind = RouteModel if _core.kind(as_path(path)) == "routes" else SessionModel
    return kind.load(path, threads=threads, device=device, precision=precision)


def info(path: Path) -> dict[str, Any]:
    """Checks a model file or checkpoint, and returns what it holds."""
    return _core.info(as_path(path))
