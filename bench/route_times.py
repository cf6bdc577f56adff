"""Trains on a folder's trips, and measures `routes time` on its test trips, whose paths are given.

python bench/route_times.py FOLDER [--time-zone Europe/Lisbon]

FOLDER is a network folder that also holds train.csv and test.csv, gzipped or not, with a duration_s.
"""

import argparse
import json
import tempfile
from pathlib import Path

import pandas as pd
from harness import onward


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--time-zone", default="UTC")
    args, more = parser.parse_known_args()
    train, test = (next(args.folder.glob(f"{name}.csv*")) for name in ("train", "test"))
    with tempfile.TemporaryDirectory() as scratch:
        model, output = Path(scratch, "model.onward"), Path(scratch, "times.csv")
        options = ["--network", args.folder, "--time-zone", args.time_zone, *more]
        trained = onward("routes", "train", train, "-o", model, *options, quiet=True).result
        onward("routes", "time", model, test, "-o", output, quiet=True)
        trips = pd.read_csv(test).merge(pd.read_csv(output), on="trip_id", suffixes=("_true", ""))
    true = trips["duration_s_true"]
    shares = {
        "mape": (trips["duration_s"] / true - 1).abs(),
        "covered": true.between(trips["duration_p10_s"], trips["duration_p90_s"]),
        "sooner": true < trips["duration_s"],
    }
    figures = {name: round(100 * values.mean(), 2) for name, values in shares.items()}
    print(json.dumps({"trips": len(trips), **figures, "training": trained["travel_time"]}))


if __name__ == "__main__":
    main()
