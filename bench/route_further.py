"""Compares `routes train --from` on the newest tenth of the trips, on a newer map, with training afresh.

    python bench/route_further.py MAP TRAIN TEST [--changed 0.01] [--seeds 1]

MAP needs way ids, as OpenStreetMap has them. It gives an older and a newer map, which differ in a share of
their ways: a quarter each is built, removed, opened in a second direction, or redrawn under another id.
"""

import argparse
import csv
import random
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from harness import Run, onward, print_header, print_row

Row = dict[str, str]


def routes(*arguments: object) -> Run:
    return onward("routes", *arguments, quiet=True)


def read(path: Path) -> list[Row]:
    with path.open() as file:
        return list(csv.DictReader(file))


def rewrite(path: Path, change: Callable[[Row], Row | None]) -> list[Row]:
    rows = read(path)
    kept = [changed for row in rows if (changed := change(row))]
    if rows:
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(kept)
    return kept


def edit_map(source: Path, folder: Path, change: Callable[[Row], Row | None]) -> Path:
    shutil.copytree(source, folder)
    ids = {edge["edge_id"] for edge in rewrite(folder / "edges.csv", change)}
    rewrite(folder / "forbidden_turns.csv", lambda turn: turn if ids.issuperset(turn.values()) else None)
    return folder


def two_maps(source: Path, share: float, scratch: Path) -> tuple[Path, Path]:
    edges = read(source / "edges.csv")
    ways = sorted({edge["way_id"] for edge in edges})
    chosen = random.Random(1).sample(ways, round(share * len(ways)))
    built, removed, opened, redrawn = (set(chosen[i::4]) for i in range(4))
    directions: set[tuple[str, str, str]] = set()

    def as_it_was(edge: Row) -> Row | None:
        way, start, end = edge["way_id"], edge["from_node"], edge["to_node"]
        if way in built or (way in opened and (way, end, start) in directions):
            return None
        directions.add((way, start, end))
        return edge | {"edge_id": f"old-{edge['edge_id']}", "way_id": f"-{way}"} if way in redrawn else edge

    older = edit_map(source, scratch / "older", as_it_was)
    return older, edit_map(
        source, scratch / "newer", lambda edge: None if edge["way_id"] in removed else edge
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("map", "train", "test"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--changed", type=float, default=0.01)
    parser.add_argument("--seeds", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        routes("network", args.map, "-o", scratch / "map")
        older, newer = two_maps(scratch / "map", args.changed, scratch)
        routes("split", args.train, "--test-fraction", 0.1, "-o", scratch)
        early, late = scratch / "train.csv", scratch / "test.csv"
        runs = {
            "Nine tenths, on the older map": (older, early),
            "`--from` that, on the newest tenth and the newer map": (newer, late, "--from", scratch / "0"),
            "Afresh, on all and the newer map": (newer, early, late),
        }
        print_header("Model", "CPU seconds", "Route F1, %", "With corrections", "NLL a trip")
        for number, (name, arguments) in enumerate(runs.items()):
            rows = []
            for seed in range(1, args.seeds + 1):
                model = scratch / str(number)
                done = routes("train", "--network", *arguments, "-o", model, "--seed", seed, "--threads", 1)
                figures = routes("evaluate", model, args.test, "--threads", 1).result
                f1 = (100 * one["route_f1"] for one in (figures, figures.get("with_corrections", figures)))
                rows.append((done.cpu_seconds, *f1, figures["nll_per_trip"]))
            print_row([name, *(f"{mean(column):.2f}" for column in zip(*rows, strict=True))])


if __name__ == "__main__":
    main()
