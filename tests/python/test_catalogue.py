"""Items made of their attributes, and events with types and times."""

import json
import random

import numpy as np
import onnxruntime
import pyarrow as pa
import pytest

import onward as ow

THEMES = ["tent", "stove", "kayak", "rope", "lamp", "boot"]
SMALL = {"dim": 16, "progress": False}


def catalogue(numbers):
    """Only its title and its vector tell an item's theme."""
    rows = [
        {
            "item_id": f"{theme}{n}",
            "title": f"Fine {theme.upper()} no{t}x{n}",
            "categories": [f"Outdoor > Size {n % 2}", "Sale"][: 1 + (n == 1)],
            "stock": n,
            "url": f"https://shop.example/{theme}{n}",
            "embedding": [5.0 + (t == other) for other in range(len(THEMES))],
        }
        for t, theme in enumerate(THEMES)
        for n in numbers
    ]
    return pa.Table.from_pylist(rows)


def sessions(seed=0):
    rng = random.Random(seed)
    return [[f"{theme}{n}" for n in rng.sample(range(8), 4)] for theme in rng.choices(THEMES, k=500)]


def themes(ranking):
    return {item.rstrip("0123456789") for item, _ in ranking}


@pytest.fixture(scope="module")
def outdoor():
    return ow.SessionModel.train(sessions(), items=catalogue(range(9)), **SMALL)


def assert_is_at_home(model, number):
    for theme in THEMES:
        new = f"{theme}{number}"
        assert model.recommend([f"{theme}0"], k=1, allow=[f"{t}{number}" for t in THEMES])[0][0] == new
        assert themes(model.recommend([new], k=4)) == themes(model.similar(new, k=4)) == {theme}


def test_an_item_that_nobody_clicked_is_known_by_its_title(outdoor, onward, tmp_path):
    assert_is_at_home(outdoor, 8)
    assert len(outdoor.recommend(["tent0"], categories=["sale"])) == len(THEMES)
    assert len(outdoor.recommend(["tent0"], k=99, categories=["outdoor"])) == 9 * len(THEMES)
    outdoor.save(tmp_path / "model")
    assert [a["column"] for a in onward.json("info", tmp_path / "model")["attributes"]] == [
        "title",
        "categories",
    ]
    assert b"shop.example" not in (tmp_path / "model").read_bytes()


def test_own_vectors_serve_as_well():
    columns = {"features": "none", "vector": "embedding"}
    model = ow.SessionModel.train(sessions(), items=catalogue(range(9)), item_columns=columns, **SMALL)
    assert_is_at_home(model, 8)
    assert_is_at_home(model.add_items(catalogue([9]), item_columns=columns), 9)
    with pytest.raises(ow.InputError, match="vectors have 2 numbers.*of 6"):
        model.add_items(pa.table({"item_id": ["a"], "embedding": [[1, 2]]}), item_columns=columns)


def test_items_are_added_with_no_training_and_last_through_more(outdoor, onward, tmp_path):
    grown = outdoor.add_items(catalogue([9]))
    assert_is_at_home(grown, 9)
    np.testing.assert_array_equal(grown.item_vectors()[: outdoor.info["items"]], outdoor.item_vectors())

    path, table = tmp_path / "model", tmp_path / "new.jsonl"
    outdoor.save(path)
    table.write_text("".join(json.dumps(row) + "\n" for row in catalogue([9]).to_pylist()))
    assert onward.json("sessions", "add", path, "--items", table, "-o", path)["new_items"] == len(THEMES)
    np.testing.assert_array_equal(ow.load(path).item_vectors(), grown.item_vectors())
    assert_is_at_home(ow.SessionModel.train(sessions(1), start_from=grown, progress=False), 9)


@pytest.mark.parametrize(
    "options", [{"recipe": "paper"}, {"item_columns": {"features": "none"}}, {"min_count": 2}]
)
def test_unclicked_items_can_be_kept_out(options):
    model = ow.SessionModel.train(sessions(), items=catalogue(range(9)), epochs=1, **SMALL, **options)
    assert model.info["items"] == 8 * len(THEMES)


def test_a_checkpoint_answers_and_resumes(outdoor, tmp_path):
    def stop(result):
        if result.epoch == 4:
            raise KeyError

    run = {"items": catalogue(range(9)), "output": tmp_path / "model", **SMALL}
    with pytest.raises(KeyError):
        ow.SessionModel.train(sessions(), on_epoch=stop, **run)
    assert_is_at_home(ow.load(tmp_path / "model.checkpoint"), 8)
    np.testing.assert_array_equal(
        ow.SessionModel.train(sessions(), **run).item_vectors(), outdoor.item_vectors()
    )


def test_a_backlog_does_not_crowd_out_clicked_items(outdoor, tmp_path):
    model = outdoor.add_items(catalogue(range(100, 300)))
    assert all(len(item) == len("tent0") for item, _ in model.recommend(["tent0"], k=7))
    model.export_onnx(tmp_path / "shop.onnx", k=7)
    (top,) = onnxruntime.InferenceSession(tmp_path / "shop.onnx").run(["top_items"], {"items": [[0]]})
    assert top.max() < outdoor.info["items"]


@pytest.mark.parametrize("sign", ["event_types", "event_times"])
def test_the_event_that_matters_is_told_by_its_type_or_time(onward, tmp_path, sign):
    """A visitor returns to the item that was put in the cart, or looked at for long."""

    def details(liked):
        if sign == "event_types":
            return ["Cart" if at == liked else "view" for at in range(4)]
        return [1_700_000_000 + at + 600 * (at > liked) for at in range(4)]

    rng, log = random.Random(0), tmp_path / "log.csv"
    lines = [f"session_id,item_id,{sign[:-1]}"]
    for session in range(1200):
        items, liked = rng.sample(range(30), 3), rng.randrange(2)
        lines += [f"{session},p{i},{d}" for i, d in zip([*items, items[liked]], details(liked), strict=True)]
    log.write_text("\n".join(lines))
    model = ow.SessionModel.train(log, output=tmp_path / "model", copies="keep", **SMALL)

    session = ["p1", "p2", "p3"]
    assert {item for item, _ in model.recommend(session, k=2)} == {"p1", "p2"}
    for liked in (0, 1):
        given = details(liked)[:3]
        assert model.recommend(["?", *session], **{sign: [None, *given]})[0][0] == session[liked]
        flag = f"--{sign.replace('_', '-')}={','.join(map(str, given))}"
        answer = onward.json("sessions", "recommend", tmp_path / "model", *session, flag)
        assert answer["items"][0]["id"] == session[liked]
    # Plain lists would find the right item first only half of the time.
    assert model.evaluate(log, copies="keep")["repeats"]["mrr@20"] > 0.9
    with pytest.raises(ow.InputError, match=f"3 items and 2 {sign}"):
        model.recommend(session, **{sign: details(0)[:2]})
    assert model.recommend(["p1"], event_types=["wish"]).unknown_event_types == ["wish"]
    assert model.info.get("event_types") == (["view", "cart"] if sign == "event_types" else None)
