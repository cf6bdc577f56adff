"""The Dask example on a local cluster of two worker processes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import onward as ow

EXAMPLE = Path(__file__).parents[2] / "examples" / "dask_batch.py"


def scatter(rows, folder):
    """Writes the rows so that most sessions or trips span several files."""
    folder.mkdir()
    for part in range(12):
        rows[part::12].to_parquet(folder / f"{part}.parquet", index=False)
    return folder


def in_order(frame, keys):
    return frame.sort_values(keys).reset_index(drop=True)


def test_recommendations_equal_those_of_one_process(python, model, shop, shop_model, tmp_path):
    clicks = pd.read_csv(shop / "test.csv", dtype=str)
    clicks["timestamp"] = pd.to_datetime(clicks["timestamp"]).dt.floor("2min")  # So that many tie.
    # The column that is found by its name is not the one that is meant.
    clicks = clicks.rename(columns={"session_id": "ref"}).assign(user_id="anyone")
    folder = scatter(clicks, tmp_path / "clicks")
    python(EXAMPLE, "recommend", shop_model, folder, "next", "--by", "session=ref", "--set", "k=5")

    assert len([*(tmp_path / "next").iterdir()]) > 1
    shared = in_order(pd.read_parquet(tmp_path / "next"), ["session_id", "rank"])
    alone = in_order(model.recommend_batch(folder, 5, session="ref").to_pandas(), ["session_id", "rank"])
    pd.testing.assert_frame_equal(shared.drop(columns="score"), alone.drop(columns="score"))
    assert np.asarray(shared["score"]) == pytest.approx(np.asarray(alone["score"]), abs=1e-4)


def test_matched_trips_equal_those_of_one_process(python, town, tmp_path):
    folder = scatter(pd.read_csv(town / "gps.csv"), tmp_path / "gps")
    python(EXAMPLE, "match", town / "map.osm", folder, "trips", "--by", "trip=trip_id")

    shared = in_order(pd.read_parquet(tmp_path / "trips"), ["trip_id", "piece"])
    alone = in_order(ow.Network(town / "map.osm").match(folder).to_pandas(), ["trip_id", "piece"])
    assert len(alone) >= 100
    pd.testing.assert_frame_equal(shared, alone)
