import json
import logging
import shutil

import pandas as pd
import pytest

import onward as ow

QUICK = {"epochs": 1, "dim": 8, "progress": False}


def test_a_dataset_gives_the_models_that_its_trips_give(town, tmp_path, caplog):
    gps = shutil.copy(town / "gps.csv", tmp_path)
    dataset = ow.RouteDataset(gps, town / "network")
    with pytest.raises(ow.InputError):
        ow.RouteModel.train(dataset, output=gps, **QUICK)
    (tmp_path / "gps.csv").unlink()

    searches = []
    for number, settings in enumerate([{}, {"dropout": 0.1}, {"validation_share": 0.2}]):
        ours, theirs = tmp_path / f"ours{number}", tmp_path / f"theirs{number}"
        caplog.clear()
        with caplog.at_level(logging.INFO, "onward"):
            model = ow.RouteModel.train(dataset, settings=settings, output=ours, **QUICK)
        searches.append("finding the ways" in caplog.text)
        ow.RouteModel.train(town / "gps.csv", town / "network", settings=settings, output=theirs, **QUICK)
        assert ours.read_bytes() == theirs.read_bytes()
    assert searches == [True, False, True]
    assert (model.summary["trips"], model.summary["input"]) == (dataset.info["trips"], dataset.info["input"])


def test_a_dataset_keeps_its_grid_and_takes_no_other_roads(town):
    dataset = ow.RouteDataset(town / "gps.csv", grid=100)
    assert ow.RouteModel.train(dataset, **QUICK).evaluate(town / "gps.csv")["trips"] == dataset.info["trips"]
    with pytest.raises(ValueError, match="read already"):
        ow.RouteModel.train(dataset, town / "network")


def test_training_goes_on_from_a_model_or_its_file(town, town_model, tmp_path):
    gps, quick = town / "gps.csv", {"epochs": 1, "progress": False}
    # Only the dataset keeps this model alive.
    dataset = ow.RouteDataset(gps, start_from=ow.RouteModel.load(town_model))
    ow.RouteModel.train(dataset, output=tmp_path / "ours", **quick)
    model = ow.RouteModel.train(gps, start_from=town_model, output=tmp_path / "theirs", **quick)
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    assert model.summary["carried_over"]["trips"] == 900
    corrections = model.network.corrections(tmp_path / "corrections.geojson")
    assert corrections == json.loads((tmp_path / "corrections.geojson").read_text())
    with pytest.raises(ow.InputError, match="profile car"):
        ow.RouteModel.train(gps, start_from=model, profile="taxi")


def test_fixes_come_back_with_their_places(town):
    gps = pd.read_csv(town / "gps.csv").head(40).assign(fuel=range(40))
    fixes = ow.Network(town / "network").match_fixes(gps).to_pandas()
    assert list(fixes["fuel"]) == [str(row) for row in range(40)]
    assert (fixes["road_lat"] - gps["lat"]).abs().median() < 1e-4


def test_entry_times_are_lists_that_read_back(town, tmp_path):
    network = ow.Network(town / "network")
    matched = network.match(town / "gps.csv", output=tmp_path / "trips.csv")
    written = pd.read_csv(tmp_path / "trips.csv")["entry_s"]
    for times, text in zip(matched["entry_s"].to_pylist(), written, strict=True):
        assert times == pytest.approx([float(time) for time in text.split()])
    for table in matched, matched.to_pandas():
        assert ow.RouteDataset(table, network).info["input"]["bad_entry_times"] == 0
    late = matched.to_pandas().assign(entry_s=lambda frame: frame["entry_s"].map(lambda times: times[1:]))
    assert ow.RouteDataset(late, network).info["input"]["bad_entry_times"] > 0
