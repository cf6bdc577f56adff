"""Plans and matrices between coordinates, on the demo's town."""

import csv
import json
import math

import pytest

WEST, EAST, NORTH = "-8.6495,41.1412", "-8.642,41.1415", "-8.645,41.146"
PAIRS = f"""trip_id,vehicle_id,from_lon,from_lat,to_lon,to_lat,start_time
007,van,{WEST},{EAST},2024-01-08T08:00:00Z
=off,van,2,48,{EAST},
back,,{EAST},{WEST},
bad,van,,41.14,{EAST},
"""


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.fixture
def plan(onward, town_model):
    def best(*options, start=WEST, end=EAST):
        return onward.json("routes", "plan", town_model, "--from", start, "--to", end, *options)["routes"][0]

    return best


def test_a_table_of_pairs_gives_the_plans_of_single_queries(onward, town_model, plan, tmp_path):
    (tmp_path / "pairs.csv").write_text(PAIRS)
    command = "routes", "plan", town_model, "--input", tmp_path / "pairs.csv", "-o"
    summary = onward.json(*command, tmp_path / "plans.geojson")
    assert (summary["routes"], summary["unknown_ends"], summary["input"]["bad_rows"]) == (2, 2, 1)
    there, off, _, bad = json.loads((tmp_path / "plans.geojson").read_text())["features"]
    single = plan("--depart", "2024-01-08T08:00:00Z")
    assert there["geometry"] == single["geometry"]
    assert there["properties"]["length_m"] == pytest.approx(single["length_m"])
    assert (off["geometry"], off["properties"]["reason"]) == (None, "no road near the start")
    assert (bad["properties"]["trip_id"], bad["properties"]["reason"]) == ("bad", "bad coordinates")

    onward.run(*command, tmp_path / "plans.csv")
    first = rows(tmp_path / "plans.csv")[0]
    assert (first["trip_id"], first["edges"].split()) == ("007", single["edges"])
    end = single["places"][-1]
    assert [float(first["end_lon"]), float(first["end_lat"])] == [end["lon"], end["lat"]]
    assert math.dist((end["lon"], end["lat"]), single["geometry"]["coordinates"][-1]) < 2e-7


def test_orders_keep_their_ids_and_departures(onward, town_model, plan, tmp_path):
    pairs, plans = tmp_path / "orders.csv", tmp_path / "plans.csv"
    lines = [f"{i},{WEST},{EAST},{time}" for i, time in enumerate(["2024-01-08 17:30", "ASAP"])]
    pairs.write_text("\n".join(["Order,From Lon,From Lat,To Lon,To Lat,Departure", *lines, ""]))
    done = onward.run(
        "routes", "plan", town_model, "--input", pairs, "-o", plans, "--time-zone", "Asia/Tokyo"
    )
    assert "trip Order, start time Departure" in done.stderr
    timed, untimed = rows(plans)
    assert (timed["trip_id"], untimed["trip_id"], untimed["reason"]) == ("0", "1", "bad time")
    in_tokyo = plan("--depart", "2024-01-08 17:30", "--time-zone", "Asia/Tokyo")
    assert in_tokyo == plan("--depart", "2024-01-08T08:30Z")
    assert float(timed["duration_s"]) == pytest.approx(in_tokyo["duration_s"], abs=0.2)


def test_via_points_and_closures(plan, tmp_path):
    direct, round_about = plan(), plan("--via", NORTH)
    assert round_about["length_m"] == pytest.approx(sum(leg["length_m"] for leg in round_about["legs"]))
    assert round_about["places"][1]["distance_m"] < 100 and round_about["length_m"] > direct["length_m"]

    middle = len(direct["edges"]) // 2
    assert direct["edges"][middle] not in plan("--close-edges", direct["edges"][middle])["edges"]
    line = direct["geometry"]["coordinates"]
    lon, lat = line[len(line) // 2]
    ring = [[lon - 1e-4, lat - 1e-4], [lon + 1e-4, lat - 1e-4], [lon, lat + 1e-4]]
    area = {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring]}}
    (tmp_path / "works.geojson").write_text(json.dumps(area))
    for given in (tmp_path / "works.geojson", json.dumps(ring)):
        assert [lon, lat] not in plan("--close-areas", given)["geometry"]["coordinates"]


def test_a_way_is_closed_in_both_directions(onward, town, tmp_path):
    model = tmp_path / "osm.onward"
    onward.run("routes", "train", "--network", town / "map.osm", town / "gps.csv", "-o", model, "--epochs", 1)

    def ways(*options):
        found = onward.json("routes", "shortest", model, *options)
        return [edge[1:].split("_")[0] for edge in found["edges"]]

    way = ways("--from", WEST, "--to", EAST)[2]
    for ends in (("--from", WEST, "--to", EAST), ("--from", EAST, "--to", WEST)):
        assert way not in ways(*ends, "--close-ways", way)


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--from", "nowhere", "no edge 'nowhere'"),
        ("--to", "2,48", "no road is within 1000 m"),
        ("--via", "41.146,-8.645", "swapped"),
        ("--close-edges", "nowhere", "no edge 'nowhere'"),
        ("--close-ways", "12", 'no way "12"'),
        ("--close-areas", "POLYGON ((1 2, 3 4))", "three corners"),
        ("--close-areas", "[[41.1, -8.7], [41.2, -8.7], [41.2, -8.6], [41.1, -8.6]]", "swapped"),
        ("--close-areas", "[[1, 1], [1, 2], [2, 2]]", "touches no road"),
        ("--depart", "soon", "soon"),
        ("--depart", "202701080830", "not a time"),
    ],
)
def test_a_refusal_names_the_option_at_fault(onward, town_model, option, value, cause):
    options = {"--from": WEST, "--to": EAST, option: value}
    message = onward.refusal(
        "routes", "plan", town_model, *(word for pair in options.items() for word in pair)
    )
    assert message.startswith(f"error: {option} ") and cause in message


def test_a_matrix_has_a_row_for_each_pair(onward, town_model, plan, tmp_path):
    (tmp_path / "from.csv").write_text(f"id,lon,lat\nwest,{WEST}\neast,{EAST}\nfar,2,48\n")
    (tmp_path / "to.csv").write_text(f"id,lon,lat\neast,{EAST}\n")
    command = "routes", "matrix", town_model, "--from", tmp_path / "from.csv", "-o", tmp_path / "m.csv"
    assert onward.json(*command)["pairs"] == 9
    summary = onward.json(*command, "--to", tmp_path / "to.csv")
    assert (summary["no_route"], summary["from_off_the_map"]) == (1, 1)
    west, east, far = rows(tmp_path / "m.csv")
    assert list(west) == ["from_id", "to_id", "duration_s", "length_m"]
    assert float(west["length_m"]) == pytest.approx(plan()["length_m"], rel=0.25)
    assert (east["length_m"], far["from_id"], far["length_m"]) == ("0.0", "far", "")


def test_raw_gps_is_judged_by_its_fixes_so_a_smaller_map_scores_worse(onward, town, town_model, tmp_path):
    whole = onward.json("routes", "evaluate", town_model, town / "gps.csv", "--baselines", town / "train.csv")
    assert whole["route_f1"] > whole["baselines"]["shortest_path"]["route_f1"] > 0.4
    (tmp_path / "half").mkdir()
    (tmp_path / "half/nodes.csv").write_text((town / "network/nodes.csv").read_text())
    header, *edges = (town / "network/edges.csv").read_text().splitlines()
    nodes = len(rows(town / "network/nodes.csv"))
    kept = [edge for edge in edges if max(map(int, edge.split(",")[1:3])) < nodes / 2]
    (tmp_path / "half/edges.csv").write_text("\n".join([header, *kept]))
    model = tmp_path / "half.onward"
    onward.run(
        "routes", "train", "--network", tmp_path / "half", town / "gps.csv", "-o", model, "--epochs", 2
    )
    half = onward.json("routes", "evaluate", model, town / "gps.csv")
    assert half["traces"] == whole["traces"] and half["route_f1"] < whole["route_f1"]
