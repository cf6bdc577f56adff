from abc import ABC, abstractmethod
from typing import Any, Self

from . import _core
from ._options import Path, as_path
from ._training import scratch_file


class Model(ABC):
    """What both kinds of model share. A model never changes, so any number of threads may use one."""

    _engine: _core.SessionModel | _core.RouteModel
    _compute: dict[str, Any]

    #: What `train` reported: sizes, speed, each epoch's figures, and how the input was read.
    #: It is None for a model from a file.
    summary: dict[str, Any] | None = None

    @classmethod
    @abstractmethod
    def load(cls, path: Path) -> Self: ...

    @property
    def info(self) -> dict[str, Any]:
        """The recipe, the size, the settings and the record of training."""
        return self._engine.info()

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes the one file that holds the model. An old file is replaced whole or not at all.

        A model that diverged, or that lacks much of what the one at `path` knew, needs `force`.
        """
        self._engine.save(as_path(path), force)

    def __getstate__(self) -> dict[str, Any]:
        with scratch_file() as path:
            self.save(path, force=True)
            with open(path, "rb") as file:
                return {"file": file.read(), "compute": self._compute, "summary": self.summary}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with scratch_file() as path:
            _core.write_files({path: state["file"]})
            vars(self).update(vars(self.load(path, **state["compute"])), summary=state["summary"])
