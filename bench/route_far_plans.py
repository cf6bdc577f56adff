"""Times single plans across a generated city of 900,000 edges, on one thread.

PYTHONPATH=build/python python bench/route_far_plans.py FOLDER [--size 523] [--trips 2000] [--epochs 2]

FOLDER keeps the city and its model for the next run. The first plan also indexes the map, and is left out.
"""

import argparse
import random
import statistics
import time
from pathlib import Path

import generated
from harness import print_header, print_row
from route_scale import generate

import onward


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=523, help="junctions along each side")
    parser.add_argument("--trips", type=int, default=2000)
    parser.add_argument("--epochs", type=int, default=2)
    args = parser.parse_args()
    trips = args.folder / f"{args.size}" / f"{args.trips}.csv"
    path = args.folder / f"{args.size}-{args.trips}-{args.epochs}.onward"
    if not trips.exists():
        generate(trips, args.size, args.trips)
    if not path.exists():
        onward.RouteModel.train(trips, trips.parent, epochs=args.epochs, output=path)
    model, rng = onward.RouteModel.load(path, threads=1), random.Random(1)

    def near(east: float, north: float, spread: float) -> tuple[float, float]:
        x, y = (
            abs(share - rng.uniform(0, spread)) * generated.demo.BLOCK * (args.size - 1)
            for share in (east, north)
        )
        return generated.demo.lon_lat((x, y))

    corners = [(0, 0), (0, 1), (1, 0), (1, 1)] * 5
    cases = {
        "Corner to corner": [(near(x, y, 0.03), near(1 - x, 1 - y, 0.03)) for x, y in corners],
        "Anywhere": [(near(0, 0, 1), near(0, 0, 1)) for _ in range(40)],
    }
    model.plan(*cases["Anywhere"][0])
    print_header(f"{model.info['edges']:,} edges", "k", "Edges in a route", "Median, ms", "Worst, ms")
    for name, pairs in cases.items():
        for k in (1, 3):
            times, edges = [], []
            for origin, destination in pairs:
                start = time.process_time()
                edges.append(len(model.plan(origin, destination, k)[0]["edges"]))
                times.append(1000 * (time.process_time() - start))
            print_row(
                [
                    name,
                    k,
                    *(f"{x:.0f}" for x in (statistics.mean(edges), statistics.median(times), max(times))),
                ]
            )


if __name__ == "__main__":
    main()
