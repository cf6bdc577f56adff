"""Trains on several MPI ranks beside one process: agreement, speed, memory, and what a network would cost.

    python bench/sessions_ranks.py agree DATA       # DATA holds train.txt and test.txt
    python bench/sessions_ranks.py speed DATA
    python bench/sessions_ranks.py memory LARGE_LOG
    python bench/sessions_ranks.py network DATA

Options after -- go to `sessions train`. Needs Open MPI, numpy and safetensors.
"""

import argparse
import itertools
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from harness import BUILD, onward, print_header, print_row, run
from safetensors.numpy import load_file

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe"]
# Assumed of a cluster: a machine's cores, a message's seconds, and a step's passes through a tree of ranks.
CORES, LATENCY, ROUNDS = 16, 20e-6, 16


def command(ranks: int, log: Path, model: Path, *options: object, mpi: tuple[str, ...] = ()) -> list[object]:
    launcher = [*MPIRUN, *mpi, "-n", ranks] if ranks > 1 else []
    return [*launcher, BUILD / "onward", "sessions", "train", log, "-o", model, *options, "--force", "--json"]


def train(ranks: int, log: Path, model: Path, *options: object, mpi: tuple[str, ...] = ()) -> dict[str, Any]:
    return run(*command(ranks, log, model, *options, mpi=mpi)).result


def agree(data: Path, scratch: Path, options: list[str]) -> None:
    head = scratch / "head.txt"
    head.write_text("".join((data / "train.txt").read_text().splitlines(keepends=True)[:1500]))
    print_header(
        "Ranks", "First steps: loss", "Largest difference in a weight", "Whole run: Recall@20 / MRR@20"
    )
    for ranks in (1, 2, 4):
        model = scratch / f"{ranks}"
        first = train(ranks, head, model, "--epochs", 1, "--batch", 512, "--precision", "fp32", *options)
        alone, shared = load_file(scratch / "1"), load_file(model)
        worst = max(
            np.abs(shared[name] - alone[name]).max() for name in alone if alone[name].dtype.kind == "f"
        )
        train(ranks, data / "train.txt", scratch / "whole", *options)
        figures = onward("sessions", "evaluate", scratch / "whole", data / "test.txt").result
        accuracy = f"{100 * figures['recall@20']:.2f} / {100 * figures['mrr@20']:.2f}"
        print_row([ranks, f"{first['history'][0]['loss']:.7f}", f"{worst:.1e}", accuracy])


def speed(data: Path, scratch: Path, options: list[str]) -> None:
    rates: dict[int, list[float]] = {1: [], 2: []}
    for _ in range(3):
        for ranks, found in rates.items():
            more = ["--epochs", 1, "--threads", 2 // ranks, *options]
            found.append(train(ranks, data / "train.txt", scratch / "model", *more)["transitions_per_second"])
    one, two = map(statistics.median, rates.values())
    print_header("One process of two threads", "Two ranks of one thread", "Share")
    print_row([f"{one:.0f}", f"{two:.0f}", f"{two / one:.0%}"])


def memory(log: Path, scratch: Path, options: list[str]) -> None:
    """The peak once the first steps are done, with a model so narrow that the data is nearly all of it."""
    print_header("Ranks", "Peak MB of each")
    for ranks in (1, 2, 4):
        arguments = command(ranks, log, scratch / "model", "--dim", 1, *options)
        with subprocess.Popen([*map(str, arguments)], stderr=subprocess.PIPE, text=True) as job:
            assert job.stderr is not None
            next(line for line in job.stderr if line.startswith("epoch"))
            children = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
            statuses = [Path(f"/proc/{pid}/status").read_text() for pid in children or [str(job.pid)]]
            job.terminate()
        print_row([ranks, [int(status.split("VmHWM:")[1].split()[0]) * 1024 // 10**6 for status in statuses]])


def exchanged(log: Path, model: Path, options: list[str]) -> dict[int, tuple[float, float]]:
    """The bytes summed and gathered in a step by batch, beside what crossed loopback when ranks used TCP."""
    counter = Path("/sys/class/net/lo/statistics/tx_bytes")
    tcp = ("--mca", "btl", "tcp,self", "--mca", "btl_tcp_if_include", "lo")
    print_header("Ranks", "Batch", "Summed, MB a step", "Gathered", "Sent by a rank over TCP")
    found = {}
    for ranks, batch in [(2, 512), (8, 4096), (8, 65536)]:
        before = int(counter.read_text())
        summary = train(ranks, log, model, "--epochs", 1, "--batch", batch, *options, mpi=tcp)
        sent = (int(counter.read_text()) - before) / ranks / summary["steps"]
        found[batch] = summary["summed_bytes_per_step"], summary["gathered_bytes_per_step"]
        print_row([ranks, batch, *(f"{size / 1e6:.2f}" for size in (*found[batch], sent))])
    return found


def network(data: Path, scratch: Path, options: list[str]) -> None:
    """Estimates the lead of a cluster over one of its machines, as docs/clusters.md explains."""
    log, model = data / "train.txt", scratch / "model"
    sizes = exchanged(log, model, options)
    more = ["--epochs", 1, "--batch", 512, "--threads", 1, *options]
    alone, halved = (512 / train(ranks, log, model, *more)["transitions_per_second"] for ranks in (1, 2))
    per_example, per_byte = 2 * (alone - halved) / 512, (2 * halved - alone) / sum(sizes[512])
    print(f"\nA core takes {per_example * 1e6:.1f} µs an example, and {per_byte * 1e9:.2f} ms a pooled MB.\n")

    def step_seconds(batch: int, machines: int, gigabits: int) -> float:
        summed, gathered = sizes[batch]
        work = (batch * per_example / machines + (summed + gathered) * per_byte) / CORES
        sent = (2 * summed + gathered) * (machines - 1) / machines
        return work + sent * 8 / (gigabits * 1e9) + ROUNDS * math.log2(machines) * LATENCY

    clusters = list(itertools.product((8, 64), (10, 100)))
    print_header("Batch", "One machine, a second", *(f"{n} on {link} Gbit/s" for n, link in clusters))
    for batch in sizes:
        one = step_seconds(batch, 1, 1)
        leads = (f"{one / step_seconds(batch, *cluster):.1f}x" for cluster in clusters)
        print_row([batch, f"{batch / one:,.0f}", *leads])


def main() -> None:
    parts = {"agree": agree, "speed": speed, "memory": memory, "network": network}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:split])
    with tempfile.TemporaryDirectory() as scratch:
        parts[args.part](args.data, Path(scratch), sys.argv[split + 1 :])


if __name__ == "__main__":
    main()
