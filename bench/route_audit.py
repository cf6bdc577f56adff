"""Measures how many of the trips that drove far more than their plan `routes score` flags or explains.

python bench/route_audit.py MODEL PAIRS.csv GPS.csv [--use-corrections]

The distance driven is that of the line through the raw fixes, so the matcher has no say in which trips count.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import onward

METRES_PER_DEGREE = 111_195


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype={"trip_id": str}).set_index("trip_id")


def metres_driven(fixes: pd.DataFrame) -> pd.Series:
    hops = fixes.groupby("trip_id")[["lon", "lat"]].diff()
    east = hops["lon"] * np.cos(np.radians(fixes["lat"].mean()))
    return METRES_PER_DEGREE * ((east**2 + hops["lat"] ** 2) ** 0.5).groupby("trip_id").sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("model", "pairs", "gps"):
        parser.add_argument(name, type=Path)
    args, more = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        plans, scores = Path(scratch, "plans.csv"), Path(scratch, "scores.csv")
        onward("routes", "plan", args.model, "--input", args.pairs, "-o", plans, *more, quiet=True)
        onward("routes", "score", args.model, args.gps, "-o", scores, quiet=True)
        planned, findings = read(plans)["length_m"].dropna(), read(scores)["finding"]
    excess = metres_driven(read(args.gps)).reindex(planned.index) - planned
    far = (excess > 2000) & (excess > planned / 2)
    findings = findings.reindex(planned.index)
    figures = {
        "far_trips": int(far.sum()),
        "far_findings": findings[far].value_counts().to_dict(),
        "far_flagged_or_explained": round(100 * findings[far].isin(["detour", "stop"]).mean(), 1),
        "other_trips": int((~far).sum()),
        "others_flagged": round(100 * (findings[~far] == "detour").mean(), 1),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
