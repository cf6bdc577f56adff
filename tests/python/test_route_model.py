import pickle

import pandas as pd
import polars as pl
import pytest

import onward as ow

QUICK = {"epochs": 2, "dim": 16, "progress": False}


@pytest.fixture(scope="module")
def path(onward, town):
    options = ["--network", town / "network", "--epochs", 2, "--dim", 16]
    onward.run("routes", "train", town / "train.csv", "-o", town / "quick.onward", *options)
    return town / "quick.onward"


@pytest.fixture(scope="module")
def trip(town):
    return pd.read_csv(town / "test.csv")["edges"][0].split()


def test_training_gives_the_commands_model(town, path, tmp_path):
    trips = pl.read_csv(town / "train.csv").with_columns(
        pl.col("edges").str.split(" ").cast(pl.List(pl.Int32))
    )
    network = ow.Network.from_tables(
        *(pd.read_csv(town / "network" / f"{name}.csv") for name in ["edges", "nodes"])
    )
    model = ow.RouteModel.train(trips, network=network, output=tmp_path / "model", **QUICK)
    assert (tmp_path / "model").read_bytes() == path.read_bytes()
    assert repr(model).startswith(f"<RouteModel: CSSRNN, {network.info['edges']} edges")
    assert repr(model.network) == f"<Network: {network.info['edges']} edges, 64 nodes>"


def test_queries_give_the_commands_answers(onward, town, path, trip):
    model = pickle.loads(pickle.dumps(ow.load(path)))
    asked = onward.json("routes", "next", path, *trip[:2], "--to", trip[-1])
    assert model.next(map(int, trip[:2]), to=trip[-1]) == [
        (edge["id"], edge["probability"]) for edge in asked["edges"]
    ]
    asked = onward.json("routes", "plan", path, "--from", "-8.649,41.141", "--to", trip[-1])
    assert model.plan((-8.649, 41.141), trip[-1]) == asked["routes"]
    assert model.destination(trip[:2]) == onward.json("routes", "destination", path, *trip[:2])
    test, train = town / "test.csv", town / "train.csv"
    assert model.evaluate(test, baselines=train) == onward.json(
        "routes", "evaluate", path, test, "--baselines", train
    )
    assert model.plan_batch([[trip[0], trip[-1]]])["edges"].to_pylist() == [
        model.plan(trip[0], trip[-1], 1)[0]["edges"]
    ]


def test_tables_hold_what_the_command_writes(onward, town, path, tmp_path):
    model, test, gps = ow.load(path), town / "test.csv", town / "gps.csv"
    ours, theirs = tmp_path / "ours.csv", tmp_path / "theirs.csv"
    for call, command in [
        (
            lambda: model.network.match(pd.read_csv(gps), output=ours),
            ["match", "--network", town / "network", gps],
        ),
        (lambda: model.plan_batch(test, 2, output=ours), ["plan", path, "--input", test, "-k", 2]),
        (lambda: model.sample(30, seed=4, output=ours), ["sample", path, "-n", 30, "--seed", 4]),
        (lambda: model.score(test, output=ours), ["score", path, test]),
    ]:
        table = call()
        onward.run("routes", *command, "-o", theirs)
        assert ours.read_text() == theirs.read_text()
        frame = table.to_pandas().assign(edges=lambda frame: frame["edges"].map(" ".join))
        frame = frame.drop(columns="entry_s", errors="ignore")
        written = pd.read_csv(theirs, dtype={"trip_id": str}, keep_default_na=False)
        written = written.drop(columns="entry_s", errors="ignore").astype(frame.dtypes)
        pd.testing.assert_frame_equal(frame, written)
        ours.unlink()
        theirs.unlink()
    assert table["flagged"].type == "bool"

    onward.run("routes", "score", path, town / "train.csv", "-o", ours, "--detours", theirs)
    ours.unlink()
    assert model.detours(town / "train.csv", output=ours).num_rows > 0
    assert ours.read_text() == theirs.read_text()


def test_times_and_totals_are_the_commands(onward, town, path, tmp_path):
    model, ours, theirs = ow.load(path), tmp_path / "ours.csv", tmp_path / "theirs.csv"
    times = model.time(pd.read_csv(town / "test.csv"), output=ours)
    onward.run("routes", "time", path, town / "test.csv", "-o", theirs)
    assert ours.read_text() == theirs.read_text()
    assert times["duration_s"].to_pylist() == list(pd.read_csv(theirs)["duration_s"])
    totals = model.vehicle_totals(pd.read_csv(town / "gps.csv").assign(vehicle_id="cab")).to_pylist()
    assert [(row["vehicle_id"], row["trips"]) for row in totals] == [("cab", 100)]


def test_timestamps_with_no_zone_are_on_the_fleets_clocks(town, path):
    model, trips = ow.load(path), pd.read_csv(town / "test.csv")
    local = pd.to_datetime(trips["start_time"], unit="s", utc=True).dt.tz_convert("Asia/Tokyo")
    for starts in (local, local.dt.tz_localize(None)):
        assert model.time(trips.assign(start_time=starts), time_zone="Asia/Tokyo") == model.time(trips)


def test_networks_and_splits_are_the_commands(onward, town, tmp_path):
    network = ow.Network(town / "map.osm")
    network.save(tmp_path / "ours")
    assert network.info == onward.json("routes", "network", town / "map.osm", "-o", tmp_path / "theirs")
    summary = ow.split_trips(pd.read_csv(town / "train.csv"), tmp_path / "ours", test_fraction=0.3)
    assert summary == onward.json(
        "routes", "split", town / "train.csv", "-o", tmp_path / "theirs", "--test-fraction", 0.3
    )
    for name in ["edges.csv", "test.csv"]:
        assert (tmp_path / "ours" / name).read_text() == (tmp_path / "theirs" / name).read_text()


def test_a_network_folder_may_hold_parquet(town, tmp_path):
    for name in ["edges", "nodes"]:
        pd.read_csv(town / "network" / f"{name}.csv").to_parquet(tmp_path / f"{name}.parquet")
    assert ow.Network(tmp_path).info == ow.Network(town / "network").info


def test_gps_trains_on_a_grid_with_no_map(town):
    gps = pd.read_csv(town / "gps.csv")
    model = ow.RouteModel.train(gps, grid=100, model="lpirnn", **QUICK)
    assert model.info["settings"]["lpirnn"]
    assert model.evaluate(gps)["trips"] == model.summary["trips"]
    with pytest.raises(ValueError, match="give the roads"):
        ow.RouteModel.train(gps)


def test_settings_outrank_the_defaults_of_arguments(town):
    changes = {"lpirnn": True, "destination": False}
    model = ow.RouteModel.train(town / "test.csv", town / "network", settings=changes, **QUICK)
    assert model.info["settings"].items() >= changes.items()


def test_an_output_never_replaces_an_input(town, path):
    with pytest.raises(ValueError, match="is also an input"):
        ow.Network(town / "network").match(town / "gps.csv", output=town / "network" / "edges.csv")
    with pytest.raises(ValueError, match="is also an input"):
        ow.load(path).score(town / "test.csv", output=path)


def test_reports_hold_the_figures(town, tmp_path):
    page = tmp_path / "report.html"
    model = ow.RouteModel.train(town / "train.csv", town / "network", report=page, **QUICK)
    assert '"measured_on":"the validation trips"' in page.read_text()
    assert str(model.evaluate(town / "test.csv", report=page)["nll_per_trip"]) in page.read_text()
