"""What training either kind of model shares."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from . import _core
from ._options import Path, as_path

OnEpoch = Callable[[dict[str, Any]], object]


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

    def on_stage(self, record: dict[str, Any], seconds: float, figures: str) -> None:
        self._show(f"{record['stage']}  {figures}  {seconds:.1f} s", stays=True)
        kind, _, number = record["stage"].partition(" ")
        if kind == "epoch" and self._on_epoch is not None:
            self._on_epoch({"epoch": int(number.partition("/")[0]), **record, "seconds": seconds})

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


@contextlib.contextmanager
def training_run(
    output: Path | None,
    report: Path | None,
    recipe: str,
    changes: Mapping[str, Any],
    device: str,
    precision: str,
    force: bool,
) -> Iterator[tuple[_core.Run, str]]:
    """A run, and the file that it writes. A model that is loaded from there answers as the command does."""
    import json

    given = {name: value for name, value in changes.items() if value is not None}
    text = json.dumps(given, allow_nan=False, default=lambda numpy_scalar: numpy_scalar.item())
    with scratch_file() if output is None else contextlib.nullcontext(as_path(output)) as path:
        where = _core.Device(device=device, precision=precision)
        yield _core.Run(path, output is not None, recipe, text, where, as_path(report or ""), force), path
