"""Compares SR-GNN's scores, loss and gradients in fp32 with an independent PyTorch model of the same weights.

    python bench/sessions_parity.py TRAIN.txt

Needs torch and safetensors. Fails if a relative error is above 1e-4.
"""

import argparse
import itertools
import tempfile
from pathlib import Path

import torch
from harness import BUILD, onward, print_header, print_row, run
from safetensors.torch import load_file
from torch import Tensor


def scores(weights: dict[str, Tensor], session: list[int], steps: int, hybrid: bool) -> Tensor:
    """One session at a time, with dense adjacency matrices."""

    def layer(name: str, x: Tensor) -> Tensor:
        return x @ weights[f"{name}.weight"] + weights.get(f"{name}.bias", 0)

    nodes, clicks = torch.tensor(session).unique(return_inverse=True)
    edges = torch.zeros(len(nodes), len(nodes), dtype=torch.double)
    edges[clicks[:-1], clicks[1:]] = 1
    h = weights["embedding"][nodes]
    for _ in range(steps):
        messages = [
            torch.nn.functional.normalize(a, p=1) @ layer(name, h) + weights[f"{name}.offset"]
            for name, a in [("edge_in", edges.T), ("edge_out", edges)]
        ]
        gates = ["input_gates", "state_gates"]
        matrices = [weights[f"{name}.weight"].T for name in gates]
        h = torch.gru_cell(
            torch.cat(messages, 1), h, *matrices, *[weights[f"{name}.bias"][0] for name in gates]
        )
    v = h[clicks]
    s = (layer("attention", torch.sigmoid(layer("attend_last", v[-1]) + layer("attend_click", v))) * v).sum(0)
    if hybrid:
        s = layer("hybrid", torch.cat([s, v[-1]]))[0]
    return weights["embedding"] @ s


def errors(lines: list[str], steps: int, hybrid: bool, folder: Path) -> dict[str, float]:
    """Each tensor's largest error over its largest value, after an epoch has made the weights realistic."""
    batch = [line for line in lines if len(line.split()) > 1][:100]
    (folder / "train").write_text("\n".join(lines))
    (folder / "batch").write_text("\n".join(batch))
    shape = ["--set", f"steps={steps}", "--set", f"hybrid={str(hybrid).lower()}"]
    onward(
        "sessions",
        "train",
        folder / "train",
        "-o",
        folder / "model",
        "--recipe",
        "paper",
        "--epochs",
        1,
        *shape,
    )
    run(BUILD / "bench_session_gradients", folder / "model", folder / "batch", folder / "engine")
    stored, engine = load_file(folder / "model"), load_file(folder / "engine")

    text, offsets = bytes(stored["items.ids.values"].tolist()), stored["items.ids.offsets"].tolist()
    numbers = {text[begin:end].decode(): i for i, (begin, end) in enumerate(itertools.pairwise(offsets))}
    sessions = [[numbers[item] for item in line.split()] for line in batch]
    weights = {name: x.double().requires_grad_() for name, x in stored.items() if x.is_floating_point()}
    logits = torch.stack([scores(weights, session[:-1], steps, hybrid) for session in sessions])
    loss = torch.nn.functional.cross_entropy(logits, torch.tensor([session[-1] for session in sessions]))
    loss.backward()
    expected = {"scores": logits.detach(), "loss": loss.detach()} | {
        name: x.grad for name, x in weights.items()
    }
    return {
        name: float((engine[name].double() - x).abs().max() / x.abs().max()) for name, x in expected.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("train", type=Path)
    lines = parser.parse_args().train.read_text().splitlines()[:10_000]
    print_header("Steps", "Hybrid", "Scores", "Loss", "Worst gradient")
    worst = 0.0
    for steps, hybrid in [(1, True), (3, True), (2, False)]:
        with tempfile.TemporaryDirectory() as folder:
            found = errors(lines, steps, hybrid, Path(folder))
        worst = max(worst, *found.values())
        figures = [found.pop("scores"), found.pop("loss"), max(found.values())]
        print_row([steps, hybrid, *(f"{figure:.1e}" for figure in figures)])
    if not worst <= 1e-4:
        raise SystemExit("the engine and PyTorch disagree")


if __name__ == "__main__":
    main()
