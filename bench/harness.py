"""What the benchmarks share: running a command for its JSON, time and memory, and printing a table."""

import json
import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(__file__).parents[1] / "build"


@dataclass
class Run:
    result: dict[str, Any]
    seconds: float
    peak_megabytes: float


def run(*command: object, env: dict[str, str] | None = None) -> Run:
    """Runs a command whose last line of output is a JSON object."""
    start = time.perf_counter()
    arguments = [str(part) for part in command]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, env=os.environ | (env or {})) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(arguments)}")
    return Run(json.loads(output.splitlines()[-1]), time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def onward(*arguments: object, env: dict[str, str] | None = None) -> Run:
    return run(BUILD / "onward", *arguments, "--json", env=env)


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print_row(names)
    print("|" + "---|" * len(names))
