"""Each feature, and how the command line and HTTP are asked for it.

in_python.py and all_features.cpp know the features by the same names. All run in the case's folder.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Question = Mapping[str, Any]


@dataclass(frozen=True)
class Feature:
    name: str
    # "data" needs no model. A "job" uses the model once, and a "query" once for each question.
    sort: Literal["data", "job", "query"]
    # In both, $NAME stands for that field of the question.
    command: str | None = None
    request: tuple[str, Any] | None = None

    def arguments(self, question: Question) -> list[object]:
        words = filled((self.command or "").split(), question)
        return [part for word in words for part in (word if isinstance(word, list) else [word])]


def filled(template: Any, question: Question) -> Any:
    if isinstance(template, dict):
        return {name: filled(value, question) for name, value in template.items()}
    if isinstance(template, list):
        return [filled(value, question) for value in template]
    return question[template[1:]] if str(template).startswith("$") else template


START = Feature("start-up", "data", "--version")
LOAD = Feature("load", "job", "info model")
SAVE = Feature("save", "job")

FEATURES = {
    "sessions": [
        START,
        Feature("read", "data", "sessions check train.csv"),
        Feature("split", "data", "sessions split train.csv -o out"),
        Feature("train", "data", "sessions train train.csv --items items.csv -o model --epochs 1 --dim $dim"),
        LOAD,
        Feature("recommend", "query", "sessions recommend model $items", ("recommend", {"items": "$items"})),
        Feature(
            "recommend-filtered",
            "query",
            "sessions recommend model $items --exclude-seen --category $category",
            ("recommend", {"items": "$items", "exclude_seen": True, "categories": ["$category"]}),
        ),
        Feature("similar", "query", "sessions similar model $item", ("similar", {"item": "$item"})),
        Feature("explain", "query", request=("explain", {"items": "$items"})),
        Feature("search", "query", request=("search", {"text": "$item"})),
        Feature("recommend-file", "job", "sessions recommend model --input test.csv -o out/recommend-file"),
        Feature("evaluate", "job", "sessions evaluate model test.csv"),
        Feature("baselines", "job", "sessions evaluate model test.csv --baselines train.csv"),
        Feature("train-further", "job", "sessions train test.csv --from model -o out/model --epochs 1"),
        SAVE,
        Feature("export-vectors", "job", "sessions vectors model -o out/export-vectors"),
        Feature("export-onnx", "job"),
    ],
    "routes": [
        START,
        Feature("import-tables", "data", "routes network network -o out"),
        Feature("import-osm", "data", "routes network map.osm -o out"),
        Feature("match-file", "data", "routes match --network network gps.csv -o out/match-file"),
        Feature("split", "data", "routes split train.csv -o out"),
        Feature("train", "data", "routes train --network network train.csv -o model --epochs 1 --dim $dim"),
        LOAD,
        Feature("next", "query", "routes next model $so_far", ("next", {"edges": "$so_far"})),
        Feature(
            "next-to",
            "query",
            "routes next model $so_far --to $to",
            ("next", {"edges": "$so_far", "to": "$to"}),
        ),
        Feature(
            "destination", "query", "routes destination model $so_far", ("destination", {"edges": "$so_far"})
        ),
        Feature(
            "plan",
            "query",
            "routes plan model --from $from_place --to $to_place",
            ("plan", {"from": "$from_place", "to": "$to_place"}),
        ),
        Feature("score", "query", request=("score", {"edges": "$trip"})),
        Feature("match", "query", request=("match", {"fixes": "$fixes"})),
        Feature("roads", "query", request=("roads", "$view")),
        Feature("plan-file", "job", "routes plan model --input test.csv -o out/plan-file"),
        Feature("score-file", "job", "routes score model test.csv -o out/score-file"),
        Feature("sample", "job", "routes sample model -n 200 -o out/sample"),
        Feature("export-geojson", "job", "routes sample model -n 200 -o out/sample.geojson"),
        Feature("evaluate", "job", "routes evaluate model test.csv"),
        Feature("baselines", "job", "routes evaluate model test.csv --baselines train.csv"),
        SAVE,
    ],
}
