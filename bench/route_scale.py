"""Trains the default recipe on generated cities, for its memory, the cost of a step and that of the guidance.

python bench/route_scale.py FOLDER [--size 138] [--trips 1000000] [--epochs 1]

Size 138 gives 62,198 edges. FOLDER keeps the city for the next run.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import generated
from harness import onward, print_header, print_row


def generate(path: Path, size: int, count: int) -> None:
    city = generated.demo.City(size)
    city.write(path.parent)
    generated.demo.write_trips(path, generated.trips(city, count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=138, help="junctions along each side")
    parser.add_argument("--trips", type=int, default=1_000_000)
    parser.add_argument("--epochs", type=int, default=1)
    args = parser.parse_args()
    trips, model = (
        args.folder / f"{args.size}" / f"{args.trips}.csv",
        args.folder / f"{args.size}-{args.trips}",
    )
    if not trips.exists():
        # Linux would count this process's memory into that of the command.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(generate, trips, args.size, args.trips).result()

    done = onward("routes", "train", "--network", trips.parent, trips, "-o", model, "--epochs", args.epochs)
    result = done.result
    print_header("Edges", "Trips", "Peak MB", "Transitions a second", "Epoch, s", "Guidance, s")
    figures = result["edges"], result["trips"], done.peak_megabytes, result["transitions_per_second"]
    seconds = result["seconds"] / result["epochs"], result["guidance_seconds"]
    print_row([*(f"{figure:,.0f}" for figure in figures), *(f"{figure:.1f}" for figure in seconds)])


if __name__ == "__main__":
    main()
