"""Times the Python package beside the command, the C++ library and ONNX Runtime.

    python bench/python_package.py DATA [PART...] [--model MODEL] [--threads 2] [--rounds 3]

DATA holds train.txt and test.txt.
It needs the package, pandas, onnx and onnxruntime, and a build with the tests.
"""

import argparse
import json
import logging
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import harness
import numpy as np
import onnxruntime
import pandas as pd

import onward

QUERIES = 3000


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(rounds: int, works: dict[str, Callable[[], object]]) -> None:
    """The ways take turns, and each shows its best time."""
    times = [[seconds(work) for work in works.values()] for _ in range(rounds)]
    best = [min(column) for column in zip(*times, strict=True)]
    for name, taken in zip(works, best, strict=True):
        harness.print_row([name, f"{taken:.3f} s", f"{taken / best[0] - 1:+.1%}"])


def median_microseconds(ask: Callable[[Any], object], sessions: Sequence[Any]) -> float:
    return 1e6 * statistics.median(seconds(partial(ask, session)) for session in sessions)


def read_sessions(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines()]


def as_frame(path: Path) -> pd.DataFrame:
    clicks = [(number, item) for number, session in enumerate(read_sessions(path)) for item in session]
    return pd.DataFrame(clicks, columns=["session_id", "item_id"])


class Benchmark:
    def __init__(self, data: Path, model: Path | None, scratch: Path, threads: int, rounds: int) -> None:
        self.train, self.test = data / "train.txt", data / "test.txt"
        self.scratch, self.threads, self.rounds = scratch, threads, rounds
        self.path = model or scratch / "asked.onward"
        if model is None:
            self.command("train", self.train, "-o", self.path)()

    def command(self, *arguments: object) -> Callable[[], object]:
        return partial(harness.onward, "sessions", *arguments, "--threads", self.threads)

    def load(self) -> onward.SessionModel:
        return onward.SessionModel.load(self.path, threads=self.threads)

    def training(self) -> None:
        train = partial(onward.SessionModel.train, epochs=1, threads=self.threads, progress=False)
        works: dict[str, Callable[[], object]] = {
            "train one epoch: the command": self.command(
                "train", self.train, "-o", self.scratch / "model", "--epochs", 1
            ),
            "Python, from the file": partial(train, self.train),
            "Python, from pandas": partial(train, as_frame(self.train)),
        }
        compare(self.rounds, works)

    def batch(self) -> None:
        frame = as_frame(self.train)
        works: dict[str, Callable[[], object]] = {
            "load, and top 20 for each training session: the command": self.command(
                "recommend", self.path, "--input", self.train, "-o", self.scratch / "out.csv"
            ),
            "Python, from the file": lambda: self.load().recommend_batch(self.train),
            "Python, from pandas": lambda: self.load().recommend_batch(frame),
        }
        compare(self.rounds, works)

    def queries(self) -> None:
        model, tests = self.load(), read_sessions(self.test)
        prefixes = [session[:end] for session in tests for end in range(1, len(session))]
        sessions = random.Random(1).choices(prefixes, k=QUERIES)

        model.export_onnx(self.scratch / "model.onnx")
        ids = json.loads((self.scratch / "model.ids.json").read_text())
        places = {item: place for place, item in enumerate(ids)}
        inputs = [{"items": np.array([[places.get(item, -1) for item in session]])} for session in sessions]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads
        runtime = onnxruntime.InferenceSession(self.scratch / "model.onnx", options)
        # With next to no model, a call is the package's own cost and a little more.
        tiny = onward.SessionModel.train([ids[:21]] * 9, dim=1, threads=self.threads, progress=False)

        native = [harness.BUILD / "bench_session_queries", self.path, self.test, QUERIES]
        limit = {"OMP_NUM_THREADS": str(self.threads)}
        ways: dict[str, Callable[[], float]] = {
            "one top 20: C++": lambda: 1e6 * harness.run(*native, env=limit).result["median_seconds"],
            "Python": lambda: median_microseconds(model.recommend, sessions),
            "Python, on a model of 21 items": lambda: median_microseconds(
                tiny.recommend, [ids[:4]] * QUERIES
            ),
            "ONNX Runtime": lambda: median_microseconds(
                partial(runtime.run, ["top_items", "top_scores"]), inputs
            ),
        }
        for name, way in ways.items():
            harness.print_row([name, f"{min(way() for _ in range(self.rounds)):.1f} µs", ""])

        gap = 0.0
        for session, given in zip(sessions, inputs, strict=True):
            scores = runtime.run(["scores"], given)[0][0]
            gap = max(gap, *(abs(scores[places[item]] - score) for item, score in model.recommend(session)))
        harness.print_row(["ONNX Runtime's largest difference in a score", f"{gap:.1e}", ""])

    def start(self) -> None:
        query = ["sessions", "recommend", self.path, read_sessions(self.test)[0][0], "--json"]
        works: dict[str, Callable[[], object]] = {
            "one query, from start to end: the program": partial(
                harness.run, harness.BUILD / "onward", *query
            ),
            "the package's command": partial(harness.run, sys.executable, "-m", "onward", *query),
        }
        compare(10, works)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["training", "batch", "queries", "start"])
    parser.add_argument("--model", type=Path, help="the model to ask (default: one is trained)")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(args.data, args.model, Path(scratch), args.threads, args.rounds)
        harness.print_header("Work", "Time", "Beside the command")
        for part in args.parts:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
