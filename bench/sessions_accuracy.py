"""Measures the accuracy of session models on folders that hold train.txt and test.txt, sessions as lines.
A folder's items.csv, if it has one, is given as the catalogue.

    python bench/sessions_accuracy.py test FOLDER... [--seeds 3] [-- OPTIONS FOR TRAINING]
    python bench/sessions_accuracy.py ablate FOLDER... [--changes dropout=0 ...]
    python bench/sessions_accuracy.py continue FOLDER...

test: trains on train.txt and scores test.txt.
ablate: changes one setting at a time, and scores the newest 8% of train.txt, never test.txt.
continue: trains on the oldest 90%, then with --from on the rest, beside training afresh.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from harness import onward, print_header, print_row


def measure(train: Path, test: Path, model: Path, seeds: int, *options: object) -> tuple[str, str]:
    """The mean recall and MRR, and the mean seconds from file to model. {seed} in an option is the seed."""
    recalls, mrrs, seconds = [], [], []
    for seed in range(1, seeds + 1):
        path, given = f"{model}-{seed}", [str(option).replace("{seed}", str(seed)) for option in options]
        seconds.append(
            onward("sessions", "train", train, "-o", path, "--force", "--seed", seed, *given).seconds
        )
        figures = onward("sessions", "evaluate", path, test).result
        recalls.append(100 * figures["recall@20"])
        mrrs.append(100 * figures["mrr@20"])
        print(f"seed {seed}: {recalls[-1]:.2f} / {mrrs[-1]:.2f}", file=sys.stderr)
    return f"{statistics.mean(recalls):.2f} / {statistics.mean(mrrs):.2f}", f"{statistics.mean(seconds):.1f}"


def split(train: Path, newest_share: float, scratch: Path) -> tuple[Path, Path]:
    lines = train.read_text().splitlines(keepends=True)
    cut = round(len(lines) * (1 - newest_share))
    (scratch / "older").write_text("".join(lines[:cut]))
    (scratch / "newest").write_text("".join(lines[cut:]))
    return scratch / "older", scratch / "newest"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["test", "ablate", "continue"])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--changes", nargs="+", default=["none"], help="each NAME=VALUE, or none")
    dashes = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, options = parser.parse_args(sys.argv[1:dashes]), sys.argv[dashes + 1 :]

    print_header("Data", "Run", "Recall@20 / MRR@20, %", "Seconds")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for folder in args.folders:
            train, test = folder / "train.txt", folder / "test.txt"
            catalogue = ["--items", folder / "items.csv"] if (folder / "items.csv").exists() else []
            runs: list[tuple[str, Path, list[object]]] = [("whole log", train, [])]
            if args.task == "ablate":
                older, test = split(train, 0.08, scratch)
                runs = [
                    (change, older, [] if change == "none" else ["--set", change]) for change in args.changes
                ]
            elif args.task == "continue":
                older, newest = split(train, 0.1, scratch)
                runs += [("oldest 90%", older, []), ("--from", newest, ["--from", scratch / "1-{seed}"])]
            for number, (label, log, changes) in enumerate(runs):
                figures = measure(
                    log, test, scratch / str(number), args.seeds, *catalogue, *changes, *options
                )
                print_row([folder.name, label, *figures])


if __name__ == "__main__":
    main()
