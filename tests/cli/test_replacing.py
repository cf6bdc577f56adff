"""The gate before a model takes another's place."""

import random
import shutil

import pytest
from city import generate

SMALL = ["--dim", 16, "--threads", 1]
ITEMS = range(40)


def ring(path, sessions=600, items=ITEMS, spell="p{}".format):
    """Each visitor walks three steps up a ring of items."""
    choose = random.Random(sessions).randrange
    starts = [choose(len(items)) for _ in range(sessions)]
    rows = [f"s{s},{spell(items[(at + i) % len(items)])}\n" for s, at in enumerate(starts) for i in range(4)]
    path.write_text("session_id,item_id\n" + "".join(rows))
    return path


def train(log, model, *options):
    return ["sessions", "train", log, "-o", model, *SMALL, *options]


@pytest.fixture
def model(onward, tmp_path):
    onward.run(*train(ring(tmp_path / "log.csv"), tmp_path / "model"))
    return tmp_path / "model"


def assert_held_back(onward, model, command, cause):
    good, rejected = model.read_bytes(), model.with_name("model.rejected")
    told = onward.refusal(*command)
    assert cause in told and "stays as it was" in told and "--force" in told
    assert model.read_bytes() == good
    assert not model.with_name("model.checkpoint").exists()
    onward.run(*command, "--force")
    assert model.read_bytes() == rejected.read_bytes() != good


@pytest.mark.parametrize(
    ("log", "options", "cause"),
    [
        ({"sessions": 1}, [], "only 4 clicks"),
        ({"sessions": 40}, [], "only 160 clicks"),
        ({"items": range(10)}, [], "lacks 30 of the old one's 40 items"),
        ({"items": range(50, 55)}, [], "lacks 40 of"),
        ({}, ["--learning-rate", 1000], "diverged"),
        ({}, ["--learning-rate", 100, "--recipe", "paper"], "diverged"),
        ({}, ["--learning-rate", 0], "no better than guessing"),
    ],
)
def test_a_poor_session_model_is_kept_aside(onward, model, tmp_path, log, options, cause):
    assert_held_back(onward, model, train(ring(tmp_path / "new.csv", **log), model, *options), cause)


@pytest.mark.parametrize("listed", [None, 5])
def test_the_item_table_is_not_lost(onward, tmp_path, listed):
    def table(count):
        (tmp_path / "items.csv").write_text("item_id,title\n" + "".join(f"p{i},Tent\n" for i in range(count)))
        return ["--items", tmp_path / "items.csv"]

    command = train(ring(tmp_path / "log.csv"), tmp_path / "model")
    onward.run(*command, *table(40))
    assert_held_back(onward, tmp_path / "model", command + (table(listed) if listed else []), "--items")


@pytest.mark.parametrize(
    ("log", "options"),
    [
        ({"sessions": 150}, []),
        ({"items": range(15, 55)}, []),
        ({"sessions": 400, "items": range(100, 125)}, []),
        ({}, ["--epochs", 1]),
        ({}, ["--recipe", "paper"]),
        ({"sessions": 2, "items": range(40, 0, -1)}, ["--from", "model"]),
    ],
)
def test_ordinary_retraining_passes(onward, model, tmp_path, log, options):
    old = model.read_bytes()
    onward.run(*train(ring(tmp_path / "new.csv", **log), model, *options), cwd=tmp_path)
    assert model.read_bytes() != old


def test_a_small_shop_retrains(onward, tmp_path):
    for sessions in (12, 9, 15):
        onward.run(*train(ring(tmp_path / "log.csv", sessions), tmp_path / "model"))


def test_a_diverged_run_gives_no_model_even_at_a_new_path(onward, tmp_path):
    command = train(ring(tmp_path / "log.csv"), tmp_path / "model", "--learning-rate", 1000)
    assert "was not written" in onward.refusal(*command)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log.csv", "model.rejected"]


@pytest.mark.parametrize(("old", "new"), [("1{:03}", "1{:03}.0"), ("{:05}", "{}"), ("{}", "{:05}")])
def test_ids_that_were_taken_for_numbers_are_refused(onward, tmp_path, old, new):
    model = tmp_path / "model"
    onward.run(*train(ring(tmp_path / "old.csv", spell=old.format), model))
    log = ring(tmp_path / "new.csv", spell=new.format)
    assert "differ only in zeros" in onward.refusal(*train(log, tmp_path / "next", "--from", model))
    assert "differ only in zeros" in onward.refusal("sessions", "evaluate", model, log)
    assert "differ only in zeros" in onward.refusal(*train(log, model))
    assert onward.json(*train(log, tmp_path / "next", "--from", model, "--force"))["new_items"] == 40


def test_one_id_may_differ_from_another_only_in_zeros(onward, tmp_path):
    onward.run(*train(ring(tmp_path / "old.csv", spell=str), tmp_path / "model"))
    log = ring(tmp_path / "new.csv", spell=lambda item: "007" if item == 7 else str(item))
    assert onward.json(*train(log, tmp_path / "model", "--from", tmp_path / "model"))["new_items"] == 1


def test_min_count_adds_the_clicks_that_the_model_has_seen(onward, model, tmp_path):
    log = ring(tmp_path / "day.csv", 30, range(41))
    trained = onward.json(*train(log, model, "--from", model, "--min-count", 20))
    assert trained["new_items"] == 0 and trained["examples"] == 90 - log.read_text().count("p40")


@pytest.fixture
def route_model(town_model, tmp_path):
    return shutil.copy(town_model, tmp_path / "model")


def train_routes(town, model, *options, trips="train.csv"):
    return ["routes", "train", "--network", town / "network", town / trips, "-o", model, *SMALL, *options]


def test_a_diverged_route_model_is_kept_aside(onward, town, route_model):
    command = train_routes(town, route_model, "--epochs", 2, "--learning-rate", 1000)
    assert_held_back(onward, route_model, command, "diverged")


def test_a_few_trips_do_not_replace_many(onward, town, route_model, tmp_path):
    (tmp_path / "few.csv").write_text("".join((town / "train.csv").read_text().splitlines(True)[:6]))
    command = train_routes(town, route_model, trips=tmp_path / "few.csv")
    assert_held_back(onward, route_model, command, "only 5 trips")


def test_a_newer_map_passes_and_another_city_does_not(onward, route_model, tmp_path):
    generate(tmp_path, size=9, trip_count=400)
    command = train_routes(tmp_path, route_model, "--epochs", 2)
    onward.run(*command)

    header, *rows = [line.split(",") for line in (tmp_path / "network/nodes.csv").read_text().splitlines()]
    moved = [f"{node},{float(lon) + 1},{lat}" for node, lon, lat in rows]
    (tmp_path / "network/nodes.csv").write_text("\n".join([",".join(header), *moved]))
    edges = [line.split(",")[:3] for line in (tmp_path / "network/edges.csv").read_text().splitlines()]
    (tmp_path / "network/edges.csv").write_text("\n".join(map(",".join, edges)))
    assert_held_back(onward, route_model, command, "has no trips on the roads")


def test_a_route_run_is_checked_before_its_map_is_read(onward, tmp_path):
    command = ["routes", "train", "--network", tmp_path / "absent.osm", "trips.csv", "-o"]
    assert "cannot write" in onward.refusal(*command, tmp_path / "no" / "model")
    assert "no setting 'colour'" in onward.refusal(*command, tmp_path / "model", "--set", "colour=1")
