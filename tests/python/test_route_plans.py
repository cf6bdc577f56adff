from datetime import UTC, datetime

import pytest

import onward as ow

WEST, EAST, NORTH = (-8.6495, 41.1412), (-8.642, 41.1415), (-8.645, 41.146)


def test_places_times_and_areas_are_pythons_own(town_model):
    model, morning = ow.RouteModel.load(town_model), datetime(2024, 1, 8, 8, tzinfo=UTC)
    lon, lat = model.plan(WEST, EAST)[0]["geometry"]["coordinates"][5]
    works = [(lon - 1e-4, lat - 1e-4), (lon + 1e-4, lat - 1e-4), (lon, lat + 1e-4)]
    conditions = {"depart": morning, "close_areas": [works]}
    single = model.plan(WEST, EAST, **conditions)[0]
    assert [lon, lat] not in single["geometry"]["coordinates"]
    pairs = [dict(zip(("from_lon", "from_lat", "to_lon", "to_lat"), WEST + EAST, strict=True))]
    (batched,) = model.plan_batch(pairs, **conditions).to_pylist()
    assert (batched["edges"], batched["start_time"]) == (single["edges"], morning.timestamp())
    assert len(model.plan(WEST, EAST, via=[NORTH])[0]["legs"]) == 2

    lengths = model.matrix([WEST, EAST], **conditions)["lengths_m"]
    places = {"id": ["w", "e"], "lon": [WEST[0], EAST[0]], "lat": [WEST[1], EAST[1]]}
    table = model.matrix_table(places, **conditions)
    assert table["to_id"].to_pylist() == ["w", "e", "w", "e"]
    assert table["length_m"].to_pylist() == pytest.approx(lengths[0] + lengths[1], abs=0.1)

    with pytest.raises(TypeError, match="list of places"):
        model.plan(WEST, EAST, via=NORTH)
    for ask in (model.plan, model.shortest):
        with pytest.raises(ow.InputError, match=r"^destination must be on the map") as raised:
            ask(WEST, (2, 48))
        assert raised.value.option == "destination"
