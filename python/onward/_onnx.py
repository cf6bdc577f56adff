"""SR-GNN's forward pass, as src/onward/sessions/model/srgnn.cpp has it, in ONNX operators.

The session graph is built inside the model too, so that a caller only looks ids up. Each click stands for its
item's node, which makes every tensor [session, click, ...]. Clicks are newest first. The items' vectors come
from the engine's item encoder.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._options import InputError

if TYPE_CHECKING:
    import pyarrow as pa

try:
    from onnx import TensorProto, helper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("exporting to ONNX needs the package onnx: pip install onnx") from error

# Every runtime since 2022 has these versions.
OPSET, IR_VERSION = 17, 8
FLOAT, INT64 = TensorProto.FLOAT, TensorProto.INT64

# A setting that is in neither list may change the scores in a way that this file does not follow.
FOLLOWED_SETTINGS = """dim steps window hybrid edge_layers cosine_scale positions repeat_bonus item_mean
    attributes events own_dropout"""
TRAINING_SETTINGS = """epochs batch seed learning_rate gentle_decay keep_best l2 dropout negatives reversed
    time_order calibrate scorer replay"""


def refuse_unknown(what: str, names: Iterable[str]) -> None:
    if listed := ", ".join(sorted(names)):
        error = InputError(f"the ONNX export does not know this model's {what}, and would be wrong: {listed}")
        error.kind = "unsupported"
        raise error


class Weights(dict[str, Any]):
    """Notes which have been read."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        super().__init__(weights)
        self.unread = set(weights)

    def __getitem__(self, name: str) -> Any:
        self.unread.discard(name)
        return super().__getitem__(name)


class Graph:
    """graph.Add(x, y) adds that operator and returns the name of its result. Numbers become constants."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[np.ndarray[Any, Any]] = []

    def name_of(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        array = np.asarray(value)
        self.constants.append(array.astype(np.float32 if array.dtype.kind == "f" else np.int64, copy=False))
        return f"constant{len(self.constants) - 1}"

    def move_constants_to(self, graph: Any) -> None:
        """Straight into the finished graph, since each of onnx's helpers would copy the item table."""
        while self.constants:
            array = self.constants.pop()
            name, kind = f"constant{len(self.constants)}", helper.np_dtype_to_tensor_dtype(array.dtype)
            graph.initializer.add(name=name, data_type=kind, dims=array.shape, raw_data=array.tobytes())

    def __getattr__(self, operator: str) -> Callable[..., Any]:
        def add(*inputs: Any, results: int | list[str] = 1, **attributes: Any) -> Any:
            if isinstance(results, int):
                results = [f"{operator}{len(self.nodes)}.{i}" for i in range(results)]
            self.nodes.append(helper.make_node(operator, [*map(self.name_of, inputs)], results, **attributes))
            return results[0] if len(results) == 1 else results

        return add


class Clicks:
    """The newest known clicks of each session, and how they relate."""

    def __init__(self, g: Graph, items: str, window: int) -> None:
        self.g = g
        # One more column of padding lets a batch of empty sessions through.
        items = g.Pad(items, [0, 1, 0, 0], -1)
        places = g.CumSum(g.Cast(g.GreaterOrEqual(items, 0), to=INT64), 1)
        places = g.Where(g.GreaterOrEqual(items, 0), places, 0)
        kept = g.Min(g.Shape(items, start=1), [window])
        places, order = g.TopK(places, kept, results=2)
        self.items = g.Max(g.GatherElements(items, order, axis=1), 0)
        self.ages = g.Range(0, g.Squeeze(kept), 1)
        self.real = g.Unsqueeze(g.Cast(g.Greater(places, 0), to=FLOAT), [2])  # A column: 0 for padding.

        # These are [session, click i, click j].
        same = g.Cast(g.Equal(g.Unsqueeze(self.items, [2]), g.Unsqueeze(self.items, [1])), to=FLOAT)
        self.same = g.Mul(same, g.Mul(self.real, self.flip(self.real)))
        gaps = g.Sub(g.Unsqueeze(self.ages, [1]), self.ages)
        self.leads_to = g.Sign(g.MatMul(g.MatMul(self.same, g.Cast(g.Equal(gaps, 1), to=FLOAT)), self.same))

        self.visits, later = (
            g.ReduceSum(g.Mul(self.same, g.Cast(compare(gaps, 0), to=FLOAT)), [2])
            for compare in (g.Less, g.Greater)
        )
        self.latest = g.Mul(self.real, g.Sub(1.0, g.Sign(later)))  # Marks one click for each node.

    def flip(self, x: str) -> str:
        return self.g.Transpose(x, perm=[0, 2, 1])

    def mean_weights(self, edges: str) -> str:
        edges = self.g.Mul(edges, self.flip(self.latest))
        return self.g.Div(edges, self.g.Max(self.g.ReduceSum(edges, [2]), 1.0))


class SrGnn:
    def __init__(self, settings: Mapping[str, Any], weights: Weights, vectors: Any, clicks: Any) -> None:
        self.g, self.settings, self.weights = Graph(), settings, weights
        # With popularity as one more column, the same product gives an empty session the popular items.
        self.table = self.g.name_of(np.column_stack([vectors, (clicks / clicks.sum()).astype(np.float32)]))
        self.clicks = Clicks(self.g, "items", settings["window"])

    def linear(self, x: str, layer: str) -> str:
        y = self.g.MatMul(x, self.weights[f"{layer}.weight"])
        return self.g.Add(y, self.weights[f"{layer}.bias"][0]) if f"{layer}.bias" in self.weights else y

    def lookup(self, table: str, rows: str) -> str:
        """The last row stands for all beyond it."""
        return self.g.Gather(self.weights[table], self.g.Min(rows, len(self.weights[table]) - 1))

    def message(self, nodes: str, edges: str, layer: str) -> str:
        g, mean = self.g, self.clicks.mean_weights(edges)
        if not self.settings["edge_layers"]:
            return g.MatMul(mean, nodes)
        return g.Add(g.MatMul(mean, self.linear(nodes, layer)), self.weights[f"{layer}.offset"])

    def propagate(self, nodes: str) -> str:
        g, clicks = self.g, self.clicks
        incoming = self.message(nodes, clicks.flip(clicks.leads_to), "edge_in")
        outgoing = self.message(nodes, clicks.leads_to, "edge_out")
        inputs = g.Split(self.linear(g.Concat(incoming, outgoing, axis=2), "input_gates"), axis=2, results=3)
        states = g.Split(self.linear(nodes, "state_gates"), axis=2, results=3)
        reset, update = (g.Sigmoid(g.Add(inputs[i], states[i])) for i in (0, 1))
        candidate = g.Tanh(g.Add(inputs[2], g.Mul(reset, states[2])))
        return g.Add(candidate, g.Mul(update, g.Sub(nodes, candidate)))

    def scores(self) -> str:
        g, clicks, settings = self.g, self.clicks, self.settings
        nodes = inputs = g.Slice(g.Gather(self.table, clicks.items), [0], [-1], [2])
        for _ in range(settings["steps"]):
            nodes = self.propagate(nodes)
        if settings["steps"] == 0:
            # The engine holds these too, and leaves them idle.
            layers = ("edge_in.", "edge_out.", "input_gates.", "state_gates.")
            self.weights.unread -= {name for name in self.weights if name.startswith(layers)}

        last = g.Slice(nodes, [0], [1], [1])
        features = g.Add(self.linear(last, "attend_last"), self.linear(nodes, "attend_click"))
        if settings["positions"]:
            visits = g.Cast(g.Squeeze(clicks.visits, [2]), to=INT64)
            features = g.Add(features, g.Add(self.lookup("ages", clicks.ages), self.lookup("visits", visits)))
        features = g.Sigmoid(features)

        session = g.MatMul(clicks.flip(g.Mul(self.linear(features, "attention"), clicks.real)), nodes)
        if settings["hybrid"]:
            session = self.linear(g.Concat(session, last, axis=2), "hybrid")
        if settings["item_mean"]:
            logits = g.Add(self.linear(features, "mean_attention"), g.Mul(g.Sub(clicks.real, 1.0), 1e9))
            session = g.Add(session, g.MatMul(g.Softmax(clicks.flip(logits)), inputs))
        if settings["cosine_scale"] > 0:
            length = g.Max(g.ReduceL2(session, axes=[2]), 1e-12)
            session = g.Mul(session, g.Div(float(settings["cosine_scale"]), length))

        known = g.Slice(clicks.real, [0], [1], [1])
        query = g.Squeeze(g.Concat(g.Mul(session, known), g.Sub(1.0, known), axis=2), [1])
        scores = g.Gemm(query, self.table, transB=1)
        if "handicaps" in self.weights and settings["cosine_scale"] > 0:
            # Not for an item that is in the session, nor in the list of popular items.
            lowered = g.Mul(g.Squeeze(known, [1]), self.weights["handicaps"])
            if settings["repeat_bonus"]:
                kept = g.Sub(1.0, g.Squeeze(clicks.real, [2]))
                lowered = g.ScatterElements(lowered, clicks.items, kept, axis=1, reduction="mul")
            scores = g.Sub(scores, lowered)
        # The input is items alone, for which the engine leaves the events' rows idle too.
        self.weights.unread -= {"events", "handicaps"}
        if not settings["repeat_bonus"]:
            return scores
        bonus = g.Squeeze(g.Mul(self.linear(features, "repeat"), clicks.latest), [2])
        return g.ScatterElements(scores, clicks.items, bonus, axis=1, reduction="add")


def export(
    settings: Mapping[str, Any],
    weights: Mapping[str, Any],
    items: pa.Table,
    item_vectors: Callable[[], Any],
    k: int,
    path: str,
) -> None:
    refuse_unknown("settings", settings.keys() - {*FOLLOWED_SETTINGS.split(), *TRAINING_SETTINGS.split()})
    if (
        sum(array.nbytes for array in weights.values()) + 4 * len(items) * (settings["dim"] + 1)
        > 2_100_000_000
    ):
        raise ValueError(
            "the model is larger than 2 GB, the limit of an ONNX file; train one with a smaller dim"
        )
    k = min(k, len(items))
    network = SrGnn(settings, Weights(weights), item_vectors(), items["clicks"].to_numpy())
    g = network.g
    g.TopK(g.Identity(network.scores(), results=["scores"]), [k], results=["top_scores", "top_items"])
    refuse_unknown("weights", network.weights.unread)

    tensor = helper.make_tensor_value_info
    outputs = [
        tensor("top_items", INT64, ["sessions", k]),
        tensor("top_scores", FLOAT, ["sessions", k]),
        tensor("scores", FLOAT, ["sessions", len(items)]),
    ]
    graph = helper.make_graph(g.nodes, "SR-GNN", [tensor("items", INT64, ["sessions", "clicks"])], outputs)
    model = helper.make_model(
        graph, producer_name="onward", ir_version=IR_VERSION, opset_imports=[helper.make_opsetid("", OPSET)]
    )
    g.move_constants_to(model.graph)
    ids = json.dumps(items["item_id"].to_pylist()).encode()
    _core.write_files({Path(path).with_suffix(".ids.json"): ids, path: model.SerializeToString()})
