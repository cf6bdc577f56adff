import json
import random
import resource

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx_runtime import prepare

import onward as ow
from onward import _onnx


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [
        ("tuned", {}),
        ("paper", {}),
        ("tuned", {"steps": 2, "window": 50, "edge_layers": True, "hybrid": False}),
        ("tuned", {"steps": 0, "edge_layers": True}),
    ],
)
def test_onnx_runtime_gives_the_engines_scores(shop, tmp_path, recipe, settings):
    model = ow.SessionModel.train(
        shop / "test.csv", recipe=recipe, settings=settings | {"scorer": False}, dim=24, learning_rate=0.02
    )
    model.export_onnx(tmp_path / "shop.onnx", k=5)
    onnx.checker.check_model(tmp_path / "shop.onnx", full_check=True)
    ids = json.loads((tmp_path / "shop.ids.json").read_text())
    places = {item: place for place, item in enumerate(ids)}
    runtime = onnxruntime.InferenceSession(tmp_path / "shop.onnx")

    # Drawn from few items, so that they repeat, loop and outlast the window.
    rng = random.Random(1)
    sessions = [
        [],
        ["unknown"],
        *(rng.choices([*ids[:4], "unknown"], k=k) for k in [1, 2, 3, 6, 12, 45, 300]),
    ]
    for batch in [sessions, *([session] for session in sessions)]:
        top_items, top_scores, scores = runtime.run(None, {"items": prepare(batch, places)})
        for row, session in enumerate(batch):
            ranking = model.recommend(session, k=len(ids))
            expected = np.array([score for _, score in sorted(ranking, key=lambda pair: places[pair[0]])])
            np.testing.assert_allclose(scores[row], expected, atol=1e-4, rtol=0)
            for best in (top_scores[row], expected[top_items[row]]):
                np.testing.assert_allclose(best, [score for _, score in ranking[:5]], atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("settings", "weights", "named"),
    [
        ({"event_types": True}, {}, "settings.*: event_types"),
        ({}, {"types": np.zeros((3, 4), np.float32)}, "weights.*: types"),
        ({}, {"hybrid.gain": np.ones((1, 4), np.float32)}, "weights.*: hybrid.gain"),
        ({"positions": False}, {}, "weights.*: ages, visits"),
    ],
)
def test_a_model_that_the_export_cannot_follow_is_refused(shop_model, tmp_path, settings, weights, named):
    model = ow.load(shop_model)
    settings, weights = model.info["settings"] | settings, model._engine.weights() | weights
    with pytest.raises(ow.InputError, match=named):
        _onnx.export(settings, weights, model.items(), model.item_vectors, 5, str(tmp_path / "shop.onnx"))
    assert not list(tmp_path.iterdir())


def test_a_full_disk_keeps_the_earlier_export_and_its_ids(shop_model, tmp_path):
    model, files = ow.load(shop_model), [tmp_path / "shop.onnx", tmp_path / "shop.ids.json"]
    model.export_onnx(files[0], k=3)
    earlier = {file: file.read_bytes() for file in files}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))  # Room for the ids alone.
    try:
        with pytest.raises(OSError, match="cannot write .*shop.onnx"):
            model.export_onnx(files[0])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == earlier
