"""Times reading, ordering and indexing a generated event log, beside pandas doing the same.

    python bench/reading.py FOLDER [--events 30000000] [--log shuffled|export]

The log is written to FOLDER once and reused. Needs numpy, pandas and pyarrow.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from harness import onward, print_header, print_row, run


def generate(path: Path, events: int, log: str) -> None:
    """Sessions of 5 clicks on average over 30 days, on up to a million items of very uneven popularity.

    shuffled: numbers as ids and times, which suits pandas best, and rows in random order.
    export: session ids of 36 characters, ISO 8601 times, and rows in order of time.
    """
    random = np.random.default_rng(0)
    session = random.integers(events // 5, size=events)
    start = 1_700_000_000_000 + random.integers(30 * 86_400_000, size=events // 5)
    times = start[session] + random.integers(1_200_000, size=events)
    item = (1_000_000 * random.random(events) ** 3).astype(np.int64) + 200_000_000
    columns = {"session_id": session, "item_id": item, "timestamp": times}
    if log == "export":
        order = np.argsort(times)
        letters = np.frombuffer(b"0123456789abcdef", np.uint8)[
            random.integers(16, size=(events // 5, 36), dtype=np.uint8)
        ]
        letters[:, [8, 13, 18, 23]] = ord("-")
        names = pa.array(letters.view("S36").ravel()).cast(pa.large_string())
        columns = {
            "session_id": pc.take(names, session[order]),
            "item_id": item[order],
            "timestamp": times[order].astype("datetime64[ms]"),
        }
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns), path, options)


def read_with_pandas(path: Path, engine: str) -> dict[str, float]:
    """Two stable sorts, which is much quicker than sort_values on session and time together."""
    started = time.perf_counter()
    frame = pd.read_csv(path, engine=engine)
    if not pd.api.types.is_numeric_dtype(frame["timestamp"]):
        frame["timestamp"] = pd.to_datetime(frame["timestamp"], format="ISO8601")
    by_time = np.argsort(frame["timestamp"].to_numpy(), kind="stable")
    session, names = pd.factorize(frame["session_id"])
    newest_first, _ = pd.factorize(session[by_time[::-1]])
    order = by_time[np.argsort(-newest_first[::-1], kind="stable")]
    clicks, items = pd.factorize(frame["item_id"].to_numpy()[order])
    offsets = np.cumsum(np.bincount(newest_first)[::-1])
    assert offsets[-1] == len(clicks)
    seconds = time.perf_counter() - started
    return {"clicks": len(clicks), "sessions": len(names), "items": len(items), "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--events", type=int, default=30_000_000)
    parser.add_argument("--log", choices=["shuffled", "export"], default="shuffled")
    parser.add_argument("--engines", nargs="*", default=["c", "pyarrow"], help="of pandas.read_csv")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    args = parser.parse_args()
    path = args.folder / f"{args.log}-{args.events}.csv"

    # Each step has its own process, so that its peak memory is its own.
    if args.child == "generate":
        generate(path.with_suffix(".part"), args.events, args.log)
        path.with_suffix(".part").rename(path)
        return
    if args.child:
        print(json.dumps(read_with_pandas(path, args.child)))
        return
    child = [sys.executable, *sys.argv, "--child"]
    if not path.exists():
        args.folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([*child, "generate"], check=True)

    ours = onward("sessions", "check", path)
    counts = {key: ours.result[key] for key in ("clicks", "sessions", "items")}
    print(f"{path.stat().st_size / 1e6:.0f} MB, {counts}")
    print_header("Reader", "Seconds", "Peak memory, MB", "Onward is faster by")
    print_row(["Onward", f"{ours.seconds:.2f}", f"{ours.peak_megabytes:.0f}", ""])
    for engine in args.engines:
        peer = run(*child, engine)
        seconds = peer.result.pop("seconds")
        assert peer.result == counts, (peer.result, counts)
        ratio = f"{seconds / ours.seconds:.1f}x"
        print_row([f"pandas, {engine} engine", f"{seconds:.2f}", f"{peer.peak_megabytes:.0f}", ratio])


if __name__ == "__main__":
    main()
