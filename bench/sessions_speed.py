"""Times SR-GNN's training and queries beside the PyTorch baseline at its best setting.

    python bench/sessions_speed.py TRAIN.txt BASELINE.py [--parts train one file] [--avx2]

Needs torch. TRAIN.txt holds sessions as lines.
"""

import argparse
import itertools
import statistics
import sys
import tempfile
from pathlib import Path

from harness import BUILD, onward, print_header, print_row, run

# The baseline's settings: a precision, and +compile for torch.compile.
SETTINGS = [precision + mode for precision, mode in itertools.product(["bf16", "fp32"], ["", "+compile"])]
AVX2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("train", type=Path)
    parser.add_argument("baseline", type=Path)
    parser.add_argument(
        "--parts", nargs="+", choices=["train", "one", "file"], default=["train", "one", "file"]
    )
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=SETTINGS, help="of the baseline")
    parser.add_argument("--model", type=Path, help="to query; by default, that of the timed epoch")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--avx2", action="store_true", help="keep both programs to AVX2")
    args = parser.parse_args()
    env = {"OMP_NUM_THREADS": str(args.threads)} | (AVX2 if args.avx2 else {})

    def compare(work: str, rate: float, megabytes: float, *options: object) -> None:
        rates = {}
        for setting in args.settings:
            precision, _, compiled = setting.partition("+")
            mode = ["--precision", precision, *(["--compile"] if compiled else [])]
            peer = run(sys.executable, args.baseline, "srgnn", args.train, *mode, *options, env=env)
            rates[setting] = peer.result["transitions_per_second"]
        shown = ", ".join(f"{peer_rate:,} ({setting})" for setting, peer_rate in rates.items())
        print_row([work, f"{rate:,.0f}", shown, f"{rate / max(rates.values()):.2f}x", f"{megabytes:.0f}"])

    print_header("Work", "Onward, a second", "PyTorch, a second", "Ratio to the best", "Onward's peak MB")
    with tempfile.TemporaryDirectory() as folder:
        model = args.model or Path(folder, "model")
        if "train" in args.parts or not args.model:
            options = ["--recipe", "paper", "--epochs", 1]
            trained = onward("sessions", "train", args.train, "-o", Path(folder, "model"), *options, env=env)
            if "train" in args.parts:
                compare("Training", trained.result["transitions_per_second"], trained.peak_megabytes)
        if "one" in args.parts:
            timed = run(BUILD / "bench_session_queries", model, args.train, 20_000, env=env)
            rate = 1 / timed.result["mean_seconds"]
            compare(
                "Top 20, one session", rate, timed.peak_megabytes, "--recommend", "--batch", 1, "--steps", 500
            )
        if "file" in args.parts:
            command = ["sessions", "recommend", model, "--input", args.train, "-o", Path(folder, "out.csv")]
            runs = [onward(*command, env=env) for _ in range(3)]
            rate = statistics.median(timed.result["sessions"] / timed.seconds for timed in runs)
            compare(
                "Top 20, a file", rate, runs[0].peak_megabytes, "--recommend", "--batch", 512, "--steps", 30
            )


if __name__ == "__main__":
    main()
