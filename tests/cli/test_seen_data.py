"""Evaluation says when the model has learned from the test data, and only then."""

import random
from pathlib import Path

import pytest
from safetensors.numpy import load_file

FAST = ["--dim", 4, "--epochs", 1, "--batch", 512, "--threads", 1]


def sessions(count, seed, items=300, longest=6):
    """Most are short and on a few popular items, so that they recur by chance."""
    draw, weights = random.Random(seed), [1 / (1 + item) ** 1.5 for item in range(items)]
    lengths = [draw.choice([2, 2, *range(2, longest + 1)]) for _ in range(count)]
    return [" ".join(f"p{item}" for item in draw.choices(range(items), weights, k=n)) for n in lengths]


def write(path, lines):
    path.write_text("\n".join(lines))
    return path


def share(onward, model, test):
    result = onward.json("sessions", "evaluate", model, test)
    assert ("warning" in result) == (result["learned_share"] > 0)
    return result["learned_share"]


def test_the_share_of_learned_sessions_is_estimated(onward, tmp_path):
    learned, model = sessions(20_000, 0), tmp_path / "model"
    onward.run("sessions", "train", write(tmp_path / "log", learned), "-o", model, *FAST)
    assert sum(codes.nbytes for name, codes in load_file(model).items() if "sketch" in name) <= 32 << 10

    assert share(onward, model, tmp_path / "log") > 0.99
    assert share(onward, model, write(tmp_path / "test", learned[-2000:])) > 0.9
    mixed = learned[-2000:] + sessions(4000, 1)
    assert share(onward, model, write(tmp_path / "test", mixed)) == pytest.approx(1 / 3, abs=0.12)
    for seed, count in enumerate([20, 500, 20_000], 1):
        assert share(onward, model, write(tmp_path / "test", sessions(count, seed))) == 0


def test_where_every_session_recurs_their_names_tell(onward, tmp_path):
    log, test = (write(tmp_path / f"{seed}", sessions(2000, seed, items=4, longest=3)) for seed in (0, 1))
    onward.run("sessions", "train", log, "-o", tmp_path / "model", *FAST)
    assert share(onward, tmp_path / "model", log) > 0.99
    assert share(onward, tmp_path / "model", test) == 0


def test_a_model_that_is_trained_further_remembers_both_logs(onward, shop, shop_model, tmp_path):
    assert share(onward, shop_model, shop / "test.csv") == 0
    onward.run("sessions", "train", shop / "test.csv", "--from", shop_model, "-o", tmp_path / "model")
    assert min(share(onward, tmp_path / "model", shop / name) for name in ("train.csv", "test.csv")) > 0.99


@pytest.mark.parametrize("kind", ["sessions", "routes"])
def test_people_and_the_report_are_told(onward, shop, shop_model, town, town_model, tmp_path, kind):
    model, data = (shop_model, shop) if kind == "sessions" else (town_model, town)
    for name, learned in [("train.csv", True), ("test.csv", False)]:
        shown = onward.run(kind, "evaluate", model, data / name, "--report", tmp_path / "page.html").stdout
        assert ("The model learned from all of these" in shown) == learned
        assert ("The model learned from all of these" in (tmp_path / "page.html").read_text()) == learned


def test_the_same_routes_at_other_times_are_new_trips(onward, town, town_model, tmp_path):
    header, *rows = [line.split(",") for line in (town / "train.csv").read_text().splitlines()]
    column = header.index("start_time")
    for row in rows[len(rows) // 2 :]:
        row[column] = str(float(row[column]) + 7 * 86_400)
    test = write(tmp_path / "test.csv", map(",".join, [header, *rows]))
    result = onward.json("routes", "evaluate", town_model, test)
    assert result["learned_share"] == pytest.approx(0.5, abs=0.02)


def test_a_model_from_before_sketches_cannot_tell(onward, tmp_path):
    model = Path(__file__).parents[1] / "fixtures/format-1/shop-tuned.onward"
    test = write(tmp_path / "test", ["a b c", "b c"])
    assert onward.json("sessions", "evaluate", model, test)["learned_share"] is None
