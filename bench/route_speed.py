"""Training speed of CSSRNN (paper recipe, batch 128) beside a PyTorch script, on the same threads.

python bench/route_speed.py DATA_FOLDER BASELINE.py [--dim 256] [--threads 2]

DATA_FOLDER holds the network and train.csv. PyTorch is run in each of its modes, and its best counts.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import onward, print_header, print_row, run

MODES = ["--precision bf16", "--precision bf16 --compile", "--precision fp32"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("baseline", type=Path)
    parser.add_argument("--dim", type=int, default=256)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--epochs", type=int, default=12)
    parser.add_argument(
        "--mode", action="append", help=f"options for the baseline (default: each of {MODES})"
    )
    args = parser.parse_args()
    shared = ["--dim", args.dim, "--batch", 128, "--threads", args.threads]

    with tempfile.TemporaryDirectory() as folder:
        command = [
            "routes",
            "train",
            "--network",
            args.data,
            args.data / "train.csv",
            "-o",
            Path(folder, "model"),
        ]
        ours = onward(*command, "--recipe", "paper", "--epochs", args.epochs, *shared).result
    print_header("Width", "Trainer", "Transitions a second", "Onward's lead")
    print_row([args.dim, f"Onward, {ours['backend']}", f"{ours['transitions_per_second']:,.0f}", ""])
    for mode in args.mode or MODES:
        theirs = run(sys.executable, args.baseline, "cssrnn", args.data, *shared, *mode.split()).result
        rate = theirs["transitions_per_second"]
        print_row([args.dim, f"PyTorch {mode}", f"{rate:,}", f"{ours['transitions_per_second'] / rate:.2f}x"])


if __name__ == "__main__":
    main()
