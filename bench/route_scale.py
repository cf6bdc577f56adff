"""Trains the default recipe on generated cities, for its memory, the cost of a step and that of the guidance.

python bench/route_scale.py FOLDER [--size 138] [--trips 1000000] [--epochs 1]

Size 138 gives 62,198 edges. Trips start anywhere and roughly keep a heading, so nearly every edge is
some trip's destination, which is the worst case for the guidance. FOLDER keeps the city for the next run.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from harness import onward, print_header, print_row

sys.path.append(str(Path(__file__).parents[1] / "demo"))
from city import SPEEDS, City  # noqa: E402


def write_trips(city: City, count: int, path: Path) -> None:
    """Each has 20 to 60 edges, and makes for a point that far away, along fast roads and with few turns."""
    rng = np.random.default_rng(1)
    nodes = np.array(city.nodes, dtype=np.float32) @ np.array([1, 1j], dtype=np.complex64)
    ends = nodes[[edge.target for edge in city.edges]]
    headings = ends - nodes[[edge.source for edge in city.edges]]
    headings /= abs(headings)
    speeds = np.array([SPEEDS[edge.highway] / 14 for edge in city.edges], dtype=np.float32)
    successors = np.array([(city.leaving[edge.target] * 4)[:4] for edge in city.edges])

    edges = [rng.integers(len(city.edges), size=count)]
    away = rng.choice(nodes, size=(4, count)) - ends[edges[0]]
    goals = ends[edges[0]] + np.take_along_axis(away, abs(away).argmax(0)[None], 0)[0]
    for _ in range(59):
        options, wanted = successors[edges[-1]], goals - ends[edges[-1]]
        pull = (wanted / (abs(wanted) + 1) + 0.3 * headings[edges[-1]]).conj()[:, None]
        appeal = (
            (headings[options] * pull).real + speeds[options] / 2 + rng.random(options.shape, np.float32) / 2
        )
        edges.append(options[np.arange(count), appeal.argmax(1)])
    with path.open("w") as file:
        file.write("trip_id,edges\n")
        for row, (trip, length) in enumerate(
            zip(np.stack(edges, 1), rng.integers(20, 61, count), strict=True)
        ):
            file.write(f"{row},{' '.join(map(str, trip[:length].tolist()))}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=138, help="junctions along each side")
    parser.add_argument("--trips", type=int, default=1_000_000)
    parser.add_argument("--epochs", type=int, default=1, help="0 only generates the city")
    args = parser.parse_args()
    trips = args.folder / f"{args.size}" / f"{args.trips}.csv"
    if not trips.exists():
        city = City(args.size)
        city.write(trips.parent)
        write_trips(city, args.trips, trips)
    if args.epochs == 0:
        return

    done = onward(
        "routes",
        "train",
        "--network",
        trips.parent,
        trips,
        "-o",
        args.folder / "model",
        "--epochs",
        args.epochs,
    )
    result = done.result
    print_header("Edges", "Trips", "Peak MB", "Transitions a second", "Epoch, s", "Guidance, s")
    figures = result["edges"], result["trips"], done.peak_megabytes, result["transitions_per_second"]
    seconds = result["seconds"] / result["epochs"], result["guidance_seconds"]
    print_row([*(f"{figure:,.0f}" for figure in figures), *(f"{figure:.1f}" for figure in seconds)])


if __name__ == "__main__":
    main()
