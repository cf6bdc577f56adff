"""Compares the loss and gradients of CSSRNN and LPIRNN in fp32 with independent PyTorch models.

python bench/route_parity.py NETWORK_FOLDER TRIPS.csv

PyTorch works in fp64, one trip at a time, from the same weights. Exits with 1 if they differ by over 1e-4.
"""

import argparse
import csv
import subprocess
import tempfile
from itertools import islice
from pathlib import Path

import torch
from harness import BUILD, onward, print_header, print_row
from safetensors.torch import load_file
from torch import Tensor

Weights = dict[str, Tensor]
BATCH = 64


def read_graph(folder: Path) -> tuple[dict[str, int], list[list[int]]]:
    with (folder / "edges.csv").open() as file:
        edges = list(csv.DictReader(file))
    leaving: dict[str, list[int]] = {}
    for index, edge in enumerate(edges):
        leaving.setdefault(edge["from_node"], []).append(index)
    return {edge["edge_id"]: i for i, edge in enumerate(edges)}, [
        leaving.get(e["to_node"], []) for e in edges
    ]


def encode(w: Weights, trip: list[int], layers: int) -> Tensor:
    """Runs PyTorch's own LSTM over [edge ; destination]."""
    d = w["edges"].shape[1]
    forget_bias = torch.tensor([0.0, 1, 0, 0], dtype=torch.float64).repeat_interleave(d)
    theirs = {}
    for layer in range(layers):
        by_input, by_state = w[f"lstm.{layer}.weight"].split(d)
        if layer == 0:
            by_input = torch.cat([by_input, w["destination_id.weight"]])
        theirs[f"weight_ih_l{layer}"], theirs[f"weight_hh_l{layer}"] = by_input.T, by_state.T
        theirs[f"bias_ih_l{layer}"], theirs[f"bias_hh_l{layer}"] = w[f"lstm.{layer}.bias"][0], forget_bias
    x = torch.cat([w["edges"][trip[:-1]], w["destinations"][trip[-1]].expand(len(trip) - 1, d)], 1)
    return torch.func.functional_call(torch.nn.LSTM(2 * d, d, layers, dtype=torch.float64), theirs, x)[0]


def loss_of(w: Weights, trips: list[list[int]], successors: list[list[int]], layers: int) -> Tensor:
    lpirnn = "projection.weight" in w
    turns = {pair: i for i, pair in enumerate((a, b) for a, after in enumerate(successors) for b in after)}
    total = torch.zeros((), dtype=torch.float64)
    for trip in trips:
        y = encode(w, trip, layers)
        if lpirnn:
            y = y @ w["projection.weight"] + w["projection.bias"]
        rows = [turns[edge, after] if lpirnn else after for edge in trip[:-1] for after in successors[edge]]
        sizes = [len(successors[edge]) for edge in trip[:-1]]
        logits = (w["outputs"][rows] * y.repeat_interleave(torch.tensor(sizes), 0)).sum(1) + w[
            "output_biases"
        ][rows, 0]
        for step, choices in enumerate(logits.split(sizes)):
            total = total - choices.log_softmax(0)[successors[trip[step]].index(trip[step + 1])]
    return total / len(trips)


def compare(network: Path, trips_file: Path, model: str, layers: int, folder: Path) -> tuple[float, float]:
    """The relative errors of the loss and of the worst parameter's gradient."""
    weights_file, batch_file, gradients_file = folder / "model", folder / "batch.csv", folder / "gradients"
    # A quick epoch takes the gates out of their linear range.
    settings = f"--recipe paper --model {model} --dim 50 --epochs 1 --learning-rate 0.02"
    settings += f" --set dropout=0 --set layers={layers}"
    onward("routes", "train", "--network", network, trips_file, "-o", weights_file, *settings.split())
    with trips_file.open() as file:
        batch_file.write_text("".join(islice(file, BATCH + 1)))
    subprocess.run([BUILD / "bench_route_gradients", weights_file, batch_file, gradients_file], check=True)
    ours = load_file(gradients_file)
    our_loss = ours.pop("loss").item()

    index, successors = read_graph(network)
    with batch_file.open() as file:
        trips = [[index[edge] for edge in row["edges"].split()] for row in csv.DictReader(file)]
    stored = load_file(weights_file)
    weights = {name: stored[name].double().requires_grad_() for name in ours}
    loss = loss_of(weights, trips, successors, layers)
    gradients = torch.autograd.grad(loss, list(weights.values()))
    errors = [
        (ours[name] - g).abs().max() / g.abs().max() for name, g in zip(weights, gradients, strict=True)
    ]
    return abs(our_loss / loss.item() - 1), max(errors).item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("network", type=Path)
    parser.add_argument("trips", type=Path)
    args = parser.parse_args()
    print_header("Model", "Layers", "Loss", "Worst gradient")
    passed = True
    for model, layers in ("cssrnn", 1), ("cssrnn", 2), ("lpirnn", 1):
        with tempfile.TemporaryDirectory() as folder:
            errors = compare(args.network, args.trips, model, layers, Path(folder))
        print_row([model.upper(), layers, *(f"{error:.1e}" for error in errors)])
        passed &= all(error <= 1e-4 for error in errors)
    raise SystemExit(0 if passed else 1)


if __name__ == "__main__":
    main()
