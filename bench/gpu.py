"""Training on a GPU beside a PyTorch script on the same one, and the default recipes beside the CPU.

python bench/gpu.py SESSIONS ROUTES BASELINE.py [--part speed|defaults] [--seeds 3]

SESSIONS holds train.txt, test.txt and items.csv, and ROUTES a network with train.csv and test.csv.
PyTorch is run in each of its modes, and its best counts.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import onward, print_header, print_row, run

MODES = [
    f"--precision {precision}{compiled}" for precision in ("bf16", "fp32") for compiled in ("", " --compile")
]


def speed(args: argparse.Namespace, model: Path) -> None:
    log = args.sessions / "train.txt"
    trips = ["routes", "train", args.routes / "train.csv", "--network", args.routes, "--set", "patience=0"]
    works = {
        "SR-GNN, batch 100": (["sessions", "train", log], ["srgnn", log], ["--batch", 100]),
        "SR-GNN, batch 512": (["sessions", "train", log], ["srgnn", log], ["--batch", 512]),
        "CSSRNN, width 256": (
            [*trips, "--epochs", 200],
            ["cssrnn", args.routes],
            ["--batch", 128, "--dim", 256],
        ),
    }
    print_header("Transitions a second", "Onward", *(f"PyTorch {mode}" for mode in MODES), "Lead")
    for name, (command, baseline, shared) in works.items():
        options = [*shared, "--device", "cuda"]
        ours = onward(*command, "-o", model, "--force", "--recipe", "paper", *options, quiet=True)
        theirs = [
            run(sys.executable, args.baseline, *baseline, *options, *mode.split(), quiet=True)
            for mode in MODES
        ]
        rates = [done.result["transitions_per_second"] for done in (ours, *theirs)]
        print_row([name, *(f"{rate:,.0f}" for rate in rates), f"{rates[0] / max(rates[1:]):.2f}x"])


def defaults(args: argparse.Namespace, model: Path) -> None:
    jobs = {
        "sessions": (
            [args.sessions / "train.txt", "--items", args.sessions / "items.csv"],
            args.sessions / "test.txt",
        ),
        "routes": ([args.routes / "train.csv", "--network", args.routes], args.routes / "test.csv"),
    }
    shown = ("recall@20", "mrr@20", "nll_per_trip", "accuracy")
    print_header("Task", "Back end", "Seed", "Training, s", "Whole command, s", "Test figures")
    for task, (inputs, test) in jobs.items():
        for device in ("cuda", "cpu"):
            for seed in range(1, args.seeds + 1):
                done = onward(
                    task,
                    "train",
                    *inputs,
                    "-o",
                    model,
                    "--force",
                    "--device",
                    device,
                    "--seed",
                    seed,
                    quiet=True,
                )
                figures = onward(task, "evaluate", model, test, "--device", device, quiet=True).result
                listed = ", ".join(f"{name} {figures[name]:.4f}" for name in shown if name in figures)
                print_row(
                    [
                        task,
                        done.result["backend"],
                        seed,
                        f"{done.result['seconds']:.1f}",
                        f"{done.seconds:.1f}",
                        listed,
                    ]
                )


def main() -> None:
    parts = {"speed": speed, "defaults": defaults}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("sessions", "routes", "baseline"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--part", choices=parts, action="append")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in args.part or parts:
            parts[part](args, Path(folder, f"{part}.onward"))


if __name__ == "__main__":
    main()
