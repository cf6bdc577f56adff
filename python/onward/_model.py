from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

from . import _core
from ._options import Path, as_path
from ._training import EpochResult, scratch_file


class Model(ABC):
    """What both kinds of model share. A model never changes, so any number of threads may use one."""

    _engine: _core.SessionModel | _core.RouteModel
    _compute: dict[str, Any]

    #: What `train` reported: sizes, speed, each epoch's figures, and how the input was read.
    #: It is None for a model from a file.
    summary: dict[str, Any] | None = None
    #: How each epoch of `train` went. It is empty for a model from a file.
    history: Sequence[EpochResult] = ()

    @classmethod
    @abstractmethod
    def load(cls, path: Path) -> Self: ...

    @classmethod
    def _trained(
        cls,
        engine: _core.SessionModel | _core.RouteModel,
        summary: dict[str, Any],
        threads: int | None,
        device: str,
    ) -> Self:
        model = cls()
        model._engine, model._compute = engine, {"threads": threads, "device": device}
        model.history = [EpochResult(record) for record in summary.pop("epoch_results")]
        model.summary = summary
        return model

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
                return {
                    "file": file.read(),
                    "compute": self._compute,
                    "summary": self.summary,
                    "history": self.history,
                }

    def __setstate__(self, state: dict[str, Any]) -> None:
        with scratch_file() as path:
            _core.write_files({path: state["file"]})
            vars(self).update(vars(self.load(path, **state["compute"])), summary=state["summary"])
        self.history = state.get("history", ())
