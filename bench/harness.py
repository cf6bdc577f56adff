"""What the benchmarks share: running a command for its JSON, time and memory, and printing a table."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(__file__).parents[1] / "build"


@dataclass
class Run:
    output: bytes
    seconds: float
    peak_megabytes: float
    cpu_seconds: float

    @property
    def result(self) -> dict[str, Any]:
        """The last line of output, as JSON."""
        return json.loads(self.output.splitlines()[-1])


def run(*command: object, env: dict[str, str] | None = None, quiet: bool = False) -> Run:
    """With `quiet`, the command's standard error is shown only if it fails."""
    arguments = [str(part) for part in command]
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        with subprocess.Popen(
            arguments, stdout=subprocess.PIPE, stderr=log if quiet else None, env=os.environ | (env or {})
        ) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            log.seek(0)
            raise SystemExit(f"{log.read()}failed: {' '.join(arguments)}")
        return Run(
            output, time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime
        )


def onward(*arguments: object, env: dict[str, str] | None = None, quiet: bool = False) -> Run:
    return run(BUILD / "onward", *arguments, "--json", env=env, quiet=quiet)


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print_row(names)
    print("|" + "---|" * len(names))
