"""The features through the Python package. interfaces.py runs this, and explains what it reads and writes."""

import json
import logging
import sys
import time
from collections.abc import Callable
from typing import Any

import onward

Calls = dict[str, Callable[[Any], object]]


def session_calls(model: Callable[[], Any]) -> Calls:
    def train(log: str, output: str, **options: Any) -> None:
        onward.SessionModel.train(log, output=output, epochs=1, progress=False, **options)

    return {
        "read": lambda q: onward.check_sessions("train.csv"),
        "split": lambda q: onward.split_sessions("train.csv", "out"),
        "train": lambda q: train("train.csv", "out/model", items="items.csv", dim=q["dim"]),
        "recommend": lambda q: model().recommend(q["items"]),
        "recommend-filtered": lambda q: model().recommend(
            q["items"], exclude_seen=True, categories=[q["category"]]
        ),
        "similar": lambda q: model().similar(q["item"]),
        "recommend-file": lambda q: model().recommend_batch("test.csv"),
        "train-further": lambda q: train("test.csv", "out/model", start_from=model()),
        "export-vectors": lambda q: model().item_vectors(),
        "export-onnx": lambda q: model().export_onnx("out/model.onnx"),
    }


def route_calls(model: Callable[[], Any]) -> Calls:
    return {
        "import-tables": lambda q: onward.Network("network").save("out"),
        "import-osm": lambda q: onward.Network("map.osm").save("out"),
        "match-file": lambda q: onward.Network("network").match("gps.csv", output="out/match-file"),
        "split": lambda q: onward.split_trips("train.csv", "out"),
        "train": lambda q: onward.RouteModel.train(
            "train.csv", "network", output="out/model", epochs=1, dim=q["dim"], progress=False
        ),
        "next": lambda q: model().next(q["so_far"]),
        "next-to": lambda q: model().next(q["so_far"], q["to"]),
        "destination": lambda q: model().destination(q["so_far"]),
        "plan": lambda q: model().plan(q["from_place"], q["to_place"]),
        "score": lambda q: model().score([q["trip"]]),
        "match": lambda q: model().network.match(q["fixes"]),
        "plan-file": lambda q: model().plan_batch("test.csv", output="out/plan-file"),
        "score-file": lambda q: model().score("test.csv", output="out/score-file"),
        "sample": lambda q: model().sample(200, output="out/sample"),
        "export-geojson": lambda q: model().sample(200, output="out/sample.geojson"),
    }


def main() -> None:
    logging.getLogger("onward").setLevel("ERROR")
    loaded: list[Any] = []
    calls = (session_calls if sys.argv[1] == "sessions" else route_calls)(lambda: loaded[0]) | {
        "load": lambda q: loaded.append(onward.load("model")),
        "save": lambda q: loaded[0].save("out/save"),
        "evaluate": lambda q: loaded[0].evaluate("test.csv"),
        "baselines": lambda q: loaded[0].evaluate("test.csv", baselines="train.csv"),
    }
    for name, question in map(json.loads, sys.stdin):
        start = time.perf_counter()
        if name in calls:
            calls[name](question)
        print(time.perf_counter() - start if name in calls else "null", flush=True)


if __name__ == "__main__":
    main()
