"""Times plans and matrices from coordinates beside Valhalla's, on one thread, and compares the two searches.

python bench/route_plans.py MODEL PAIRS.csv [--osm MAP.osm.pbf]

With the map that the model was trained on, it needs pyvalhalla. Times are CPU seconds, and but for the large
matrix the best of three. Onward's include writing the file, and "from the start" also opening the model.
"""

import argparse
import csv
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from harness import onward, print_header, print_row

Row = dict[str, str]


def read(path: Path) -> list[Row]:
    with path.open() as file:
        return list(csv.DictReader(file))


def place(pair: Row, end: str) -> dict[str, float]:
    return {"lon": float(pair[f"{end}_lon"]), "lat": float(pair[f"{end}_lat"])}


def write_places(path: Path, pairs: Sequence[Row], end: str) -> Path:
    rows = (f"{i},{pair[f'{end}_lon']},{pair[f'{end}_lat']}\n" for i, pair in enumerate(pairs))
    path.write_text("id,lon,lat\n" + "".join(rows))
    return path


def matrix_command(model: Path, pairs: Sequence[Row], folder: Path) -> list[object]:
    starts, ends = (write_places(folder / f"{end}.csv", pairs, end) for end in ("from", "to"))
    return ["matrix", model, "--from", starts, "--to", ends, "-o", folder / "matrix.csv"]


def onward_seconds(command: Sequence[object], runs: int = 3) -> float:
    return min(onward("routes", *command, "--threads", 1, quiet=True).cpu_seconds for _ in range(runs))


def best_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(3))


def valhalla_seconds(osm: Path, pairs: Sequence[Row], folder: Path) -> tuple[float, float]:
    """For all the pairs, and for a matrix of 100 by the faster of its two algorithms."""
    import valhalla  # type: ignore[import-not-found, unused-ignore]

    (folder / "tiles").mkdir()
    config = valhalla.get_config(tile_dir=str(folder / "tiles"), tile_extract="")
    config["service_limits"]["auto"]["max_matrix_location_pairs"] = 10_000
    (folder / "config.json").write_text(json.dumps(config))
    builder = Path(valhalla.__file__).parent / "bin/valhalla_build_tiles"
    subprocess.run([builder, "-c", folder / "config.json", osm], check=True, capture_output=True)

    def actor(algorithm: str) -> Any:
        config["thor"]["source_to_target_algorithm"] = algorithm
        return valhalla.Actor(config)

    router, plain = actor("select_optimal"), {"costing": "auto", "directions_type": "none"}
    requests = [
        json.dumps({"locations": [place(pair, "from"), place(pair, "to")], **plain}) for pair in pairs
    ]
    ends = {
        key: [place(pair, end) for pair in pairs[:100]]
        for key, end in (("sources", "from"), ("targets", "to"))
    }
    table = json.dumps({**ends, **plain, "verbose": False})

    def matrix_seconds(algorithm: str) -> float:
        matrices = actor(algorithm)
        return best_seconds(lambda: matrices.matrix(table))

    routes = best_seconds(lambda: [router.route(request) for request in requests])
    return routes, min(map(matrix_seconds, ("costmatrix", "timedistancematrix")))


def print_agreement(plans: Sequence[Row], cells: Sequence[Row]) -> None:
    diagonal = [cell for cell in cells if cell["from_id"] == cell["to_id"]]
    print_header("The matrix beside plans", "Within 1%, %", "Median gap, %", "Mean gap, %", "Mean bias, %")
    for name in ("length_m", "duration_s"):
        both = [(cell[name], plan[name]) for cell, plan in zip(diagonal, plans, strict=False)]
        if errors := [100 * (float(a) / float(b) - 1) for a, b in both if a and b and float(b) > 0]:
            gaps = [abs(error) for error in errors]
            near = 100 * sum(gap <= 1 for gap in gaps) / len(gaps)
            figures = near, statistics.median(gaps), statistics.mean(gaps), statistics.mean(errors)
            print_row([name, *(f"{figure:.1f}" for figure in figures)])
    print(f"\n{sum(not cell['length_m'] for cell in cells)} of {len(cells):,} cells are empty")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--osm", type=Path, help="the map, for Valhalla")
    args = parser.parse_args()
    pairs = read(args.pairs)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        plans = onward_seconds(["plan", args.model, "--input", args.pairs, "-o", folder / "plans.geojson"])
        small = onward_seconds(matrix_command(args.model, pairs[:100], folder))
        opening = onward_seconds(matrix_command(args.model, pairs[:1], folder))
        large = onward_seconds(matrix_command(args.model, pairs[:1000], folder), runs=1)
        print_header("", "Plans a second", "100 x 100, s", "1,000 x 1,000, s")
        for name, less in (("Onward", opening), ("from the start", 0.0)):
            print_row(
                [name, f"{len(pairs) / (plans - less):,.0f}", f"{small - less:.3f}", f"{large - less:.1f}"]
            )
        if args.osm:
            routes, matrix = valhalla_seconds(args.osm, pairs, folder)
            print_row(["Valhalla", f"{len(pairs) / routes:,.0f}", f"{matrix:.3f}", ""])
            print_row(
                ["Lead", f"{routes / (plans - opening):.1f}x", f"{matrix / (small - opening):.1f}x", ""]
            )

        # A matrix has one time of departure, so these plans have none of their own.
        ends = [f"{end}_{axis}" for end in ("from", "to") for axis in ("lon", "lat")]
        lines = [ends, *([pair[name] for name in ends] for pair in pairs)]
        (folder / "pairs.csv").write_text("".join(",".join(line) + "\n" for line in lines))
        onward(
            "routes",
            "plan",
            args.model,
            "--input",
            folder / "pairs.csv",
            "-o",
            folder / "plans.csv",
            quiet=True,
        )
        print()
        print_agreement(read(folder / "plans.csv"), read(folder / "matrix.csv"))


if __name__ == "__main__":
    main()
