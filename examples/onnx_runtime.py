"""Recommends with an exported model, and with no part of Onward.

python -c "import onward; onward.load('shop.onward').export_onnx('shop.onnx', k=5)"
python examples/onnx_runtime.py shop.onnx tent-nordic sleeping-bag-nordic
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray


def prepare(sessions: list[list[str]], places: dict[str, int]) -> NDArray[np.int64]:
    """A row for each session, oldest click first. Padding and unknown items are -1."""
    items = np.full((len(sessions), max(map(len, sessions))), -1, np.int64)
    for row, session in zip(items, sessions, strict=True):
        row[: len(session)] = [places.get(item, -1) for item in session]
    return items


if __name__ == "__main__":
    path = Path(sys.argv[1])
    ids = json.loads(path.with_suffix(".ids.json").read_text())
    places = {item: place for place, item in enumerate(ids)}
    runtime = onnxruntime.InferenceSession(path)

    items, scores = runtime.run(["top_items", "top_scores"], {"items": prepare([sys.argv[2:]], places)})
    for place, score in zip(items[0], scores[0], strict=True):
        print(ids[place], f"{score:.4f}")
