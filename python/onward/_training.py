"""What training either kind of model shares."""

import contextlib
import enum
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Final

from . import _core
from ._options import Path, as_output, as_path


class EpochResult(dict[str, Any]):
    """How one epoch went. As a dict it has the same names, but no "validation" if that is empty."""

    __module__ = "onward"

    @property
    def stage(self) -> str:
        """Such as "epoch 2/6"."""
        return str(self["stage"])

    @property
    def epoch(self) -> int:
        """From 1."""
        return int(self["epoch"])

    @property
    def loss(self) -> float:
        """The mean for a predicted item or edge."""
        return float(self["loss"])

    @property
    def seconds(self) -> float:
        """0 if the epoch came from a checkpoint."""
        return float(self["seconds"])

    @property
    def validation(self) -> dict[str, float]:
        """Figures by name, such as "mrr@20" or "nll_per_trip". Empty if no data could be held out."""
        return dict(self.get("validation", {}))


class _Stop(enum.Enum):
    STOP = enum.auto()


#: What `on_epoch` returns to leave out the remaining epochs. It is not a bool, which a callback may return
#: by accident.
STOP: Final = _Stop.STOP

OnEpoch = Callable[[EpochResult], object]


class Listener:
    """Hears from the engine, shows progress on standard error, and calls the user back after each epoch."""

    def __init__(self, progress: bool, on_epoch: OnEpoch | None) -> None:
        self._stream = sys.stderr if progress else None
        self._on_epoch = on_epoch
        # A notebook is no terminal, but it too redraws a line after a carriage return.
        self._redraws = self._stream is not None and (self._stream.isatty() or "ipykernel" in sys.modules)
        self._width = 0
        self._shown_at = time.monotonic()

    def on_step(self, line: str) -> None:
        if self._redraws or time.monotonic() - self._shown_at > 10:
            self._show(line, stays=not self._redraws)

    def on_epoch(self, record: dict[str, Any], line: str) -> bool:
        """Returns whether to stop. A closing pass, whose number is 0, is only shown."""
        self._show(line, stays=True)
        result = EpochResult(record)
        return result.epoch > 0 and self._on_epoch is not None and self._on_epoch(result) is STOP

    def _show(self, line: str, stays: bool) -> None:
        if self._stream is not None:
            start = "\r" if self._width else ""
            print(start + line.ljust(self._width), end="\n" if stays else "", file=self._stream, flush=True)
        self._width = 0 if stays else len(line)
        self._shown_at = time.monotonic()


@contextlib.contextmanager
def scratch_file() -> Iterator[str]:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="onward-") as folder:
        yield os.path.join(folder, "model.onward")


def make_run(
    output: Path | None,
    report: Path | None,
    recipe: str,
    changes: Mapping[str, Any],
    device: str,
    precision: str,
    force: bool,
) -> _core.Run:
    import json

    given = {name: value for name, value in changes.items() if value is not None}
    text = json.dumps(given, allow_nan=False, default=lambda numpy_scalar: numpy_scalar.item())
    where = _core.Device(device=device, precision=precision)
    return _core.Run(as_output(output), recipe, text, where, as_path(report or ""), force)
