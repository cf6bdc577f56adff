"""Measures on validation data what a catalogue, event types and times are worth.

    python bench/sessions_inputs.py catalogue FOLDER [--seeds 1] [-- OPTIONS FOR TRAINING]
    python bench/sessions_inputs.py events LOG [--seeds 1] [-- OPTIONS FOR TRAINING]

catalogue: the folder has items.csv and sequences.txt, one user's items a line. Each user's last item is left
  out, as it is the test set of others, and the one before it is predicted. A tenth of the items get no click.
events: the newest fifth of the sessions, less items that are new in them, are predicted with their types and
  times and as plain lists.
"""

import argparse
import csv
import json
import math
import statistics
import sys
import tempfile
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness import onward


def write_events(path: Path, rows: Iterable[tuple[object, str]]) -> Path:
    path.write_text("session_id,item_id\n" + "".join(f"{session},{item}\n" for session, item in rows))
    return path


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file))


def ranks(model: Path, cases: Sequence[tuple[list[str], str]], *options: object) -> list[float]:
    """Of each target among the top 10, from 1, or infinite."""
    asked = write_events(
        model.with_name("asked.csv"), ((n, i) for n, case in enumerate(cases) for i in case[0])
    )
    top = model.with_name("top.csv")
    onward("sessions", "recommend", model, "--input", asked, "-o", top, "-k", 10, *options, quiet=True)
    found = {(row["session_id"], row["item_id"]): int(row["rank"]) for row in read_rows(top)}
    return [found.get((str(n), target), math.inf) for n, (_, target) in enumerate(cases)]


def recall(found: Sequence[float]) -> float:
    return statistics.mean(rank < math.inf for rank in found)


def catalogue(folder: Path, scratch: Path, options: Sequence[object]) -> dict[str, float]:
    items = [row["item_id"] for row in read_rows(folder / "items.csv")]
    new = {item for item in items if zlib.crc32(item.encode()) % 10 == 0}
    users = [line.split() for line in (folder / "sequences.txt").read_text().splitlines()]
    cases = [(past, user[-2]) for user in users if (past := [i for i in user[:-2] if i not in new])]
    log = write_events(scratch / "log.csv", ((n, i) for n, (past, _) in enumerate(cases) for i in past))
    model, shelf = scratch / "model", scratch / "new.txt"
    shelf.write_text("\n".join(new))
    run = onward("sessions", "train", log, "--items", folder / "items.csv", "-o", model, *options, quiet=True)
    old = ranks(model, [case for case in cases if case[1] not in new], "--exclude-seen")
    new_cases = [case for case in cases if case[1] in new]
    print(f"{run.cpu_seconds:.0f} s of CPU", file=sys.stderr)
    return {
        "recall@10": recall(old),
        "ndcg@10": statistics.mean(1 / math.log2(1 + rank) for rank in old),
        "new_among_all": recall(ranks(model, new_cases, "--exclude-seen")),
        "new_among_new": recall(ranks(model, new_cases, "--allow-list", shelf)),
    }


def events(log: Path, scratch: Path, options: Sequence[object]) -> dict[str, float]:
    onward(
        "sessions", "split", log, "-o", scratch / "split", "--test-fraction", 0.2, "--known-items", quiet=True
    )
    model, test = scratch / "model", scratch / "split/test.csv"
    onward("sessions", "train", scratch / "split/train.csv", "-o", model, *options, quiet=True)
    plain = write_events(
        scratch / "plain.csv", ((row["session_id"], row["item_id"]) for row in read_rows(test))
    )
    figures: dict[str, float] = {}
    for name, path in (("events", test), ("plain", plain)):
        result = onward("sessions", "evaluate", model, path, quiet=True).result
        figures |= {f"{name} {key}": result[key] for key in ("recall@20", "mrr@20")}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["catalogue", "events"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    dashes = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, options = parser.parse_args(sys.argv[1:dashes]), sys.argv[dashes + 1 :]
    measure = catalogue if args.task == "catalogue" else events
    runs = []
    for seed in range(1, args.seeds + 1):
        with tempfile.TemporaryDirectory() as scratch:
            runs.append(measure(args.data, Path(scratch), [*options, "--seed", seed]))
    print(json.dumps({key: round(100 * statistics.mean(run[key] for run in runs), 2) for key in runs[0]}))


if __name__ == "__main__":
    main()
