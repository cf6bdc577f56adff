"""Trains the default recipe for one epoch on a very large generated log, and times queries of its model.

    python bench/sessions_scale.py FOLDER [--items 2000000] [--clicks 50000000] [--set NAME=VALUE]...

The log, its catalogue and the model are written to FOLDER once and reused.
Needs numpy, pyarrow and safetensors.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from harness import BUILD, onward, run
from safetensors import safe_open

SHELF = 50


def generate(path: Path, items: int, clicks: int) -> None:
    """Sessions of 5 clicks on average. Each keeps to a shelf of items, and popularity is very uneven."""
    random = np.random.default_rng(0)
    ends = np.cumsum(random.geometric(1 / 4, size=clicks // 4) + 1)
    offsets = np.concatenate([[0], ends[ends < clicks], [clicks]])
    shelves = items // SHELF
    shelf = (shelves * random.random(len(offsets) - 1) ** 2).astype(np.int32)
    item = np.repeat(shelf, np.diff(offsets)) * SHELF + (SHELF * random.random(clicks) ** 2).astype(np.int32)
    item[random.choice(clicks, items, replace=False)] = np.arange(items)  # So that every item occurs.
    lines = pc.binary_join(pa.ListArray.from_arrays(offsets, pa.array(item).cast(pa.string())), " ")
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    pyarrow.csv.write_csv(pa.table({"line": lines}), path, options)


def generate_catalogue(path: Path, items: int) -> None:
    """Titles of 10 words out of 100,000, of which the first two go with the item's shelf."""
    words = (100_000 * np.random.default_rng(0).random((items, 10)) ** 4).astype(np.int32)
    shelf = np.arange(items) // SHELF
    words[:, 0], words[:, 1] = shelf % 100_000, shelf // 20 % 100_000
    spelled = pa.array([f"w{word:05x}" for word in range(100_000)]).take(words.ravel())
    titles = pc.binary_join(pa.ListArray.from_arrays(np.arange(items + 1) * 10, spelled), " ")
    pyarrow.csv.write_csv(pa.table({"item_id": np.arange(items), "title": titles}), path)


def share_of_exact_top(model: Path, count: int) -> float:
    """How much of the true top 20 the index finds. `similar` searches it with vectors that NumPy can know."""
    with safe_open(model, "numpy") as file:
        vectors = file.get_tensor("embedding")
        text, offsets = file.get_tensor("items.ids.values").tobytes(), file.get_tensor("items.ids.offsets")
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]

    def name(row: int) -> str:
        return text[offsets[row] : offsets[row + 1]].decode()

    found = 0
    for row in np.random.default_rng(1).integers(len(vectors), size=count):
        exact = {name(other) for other in np.argpartition(-(vectors @ vectors[row]), 21)[:21]}
        found += sum(
            item["id"] in exact for item in onward("sessions", "similar", model, name(row)).result["items"]
        )
    return found / (20 * count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--items", type=int, default=2_000_000)
    parser.add_argument("--clicks", type=int, default=50_000_000)
    parser.add_argument("--set", action="append", default=[], help="a setting of the recipe to change")
    args = parser.parse_args()
    log = args.folder / f"{args.items}-{args.clicks}.txt"
    model = log.with_suffix(".onward")
    catalogue = args.folder / f"{args.items}-items.csv"
    if not catalogue.exists():
        generate_catalogue(catalogue, args.items)
    if not log.exists():
        generate(log, args.items, args.clicks)
    if not model.exists():
        changes = [f"--set={change}" for change in args.set]
        trained = onward("sessions", "train", log, "--items", catalogue, "-o", model, "--epochs", 1, *changes)
        figures = {key: trained.result[key] for key in ["items", "examples", "transitions_per_second"]}
        print(json.dumps(figures | {"seconds": trained.seconds, "peak_megabytes": trained.peak_megabytes}))
    queries = run(BUILD / "bench_session_queries", model, log, 1000).result
    print(json.dumps(queries | {"share_of_exact_top_20": share_of_exact_top(model, 20)}))


if __name__ == "__main__":
    main()
