"""Maps that traces correct, and models that go on to new days and newer maps."""

import csv
import json
import re
import shutil
from collections import Counter
from types import SimpleNamespace

import pytest
from city import City, lon_lat, write_traces, write_trips

QUICK = ["--epochs", 3, "--dim", 16]


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def fleet(tmp_path_factory, onward):
    """Its map makes the busiest street one-way, against the traffic."""
    folder = tmp_path_factory.mktemp("fleet")
    city = City(8)
    trips = city.trips(500)
    traffic = Counter(edge for trip in trips for edge in trip.edges)
    links = {(edge.source, edge.target) for edge in city.edges}
    street = next(
        city.edges[edge]
        for edge, _ in traffic.most_common()
        if (city.edges[edge].target, city.edges[edge].source) in links
    )
    for name, part in (("early", trips[:400]), ("late", trips[400:])):
        write_traces(folder / f"{name}.csv", {trip.id: city.trace(trip) for trip in part})
    write_trips(folder / "matched.csv", trips[400:])
    city.write(folder / "true")
    city.edges.remove(street)
    city.write(folder / "wrong")
    model = folder / "fleet.onward"
    command = ["routes", "train", "--network", folder / "wrong", folder / "early.csv", "-o", model, *QUICK]
    summary = onward.json(*command, "--report", folder / "report.html")
    return SimpleNamespace(folder=folder, model=model, summary=summary, street=street)


def test_training_corrects_the_map_and_learns_whole_trips(onward, fleet, tmp_path):
    assert +Counter(fleet.summary["corrections"]) == {"reversed_one_way": 1}
    assert fleet.summary["trips"] == fleet.summary["pieces"] == 400
    counts = onward.json("routes", "corrections", fleet.model, "-o", tmp_path / "corrections.geojson")
    assert counts == fleet.summary["corrections"]
    (feature,) = json.loads((tmp_path / "corrections.geojson").read_text())["features"]
    assert feature["geometry"]["coordinates"] == [list(lon_lat(point)) for point in fleet.street.shape]
    contents = re.search(
        r'type="application/json">(.*?)</script>', (fleet.folder / "report.html").read_text()
    )
    assert json.loads(contents[1])["corrections"]["features"] == [feature]


def test_plans_take_a_correction_only_when_asked(onward, fleet):
    start, end = ("{},{}".format(*lon_lat(point)) for point in fleet.street.shape[::2])
    command = ["routes", "plan", fleet.model, "--from", start, "--to", end, "-k", 1]
    (legal,), (corrected,) = (onward.json(*command, *more)["routes"] for more in ([], ["--use-corrections"]))
    assert (legal["uses_corrections"], corrected["uses_corrections"]) == (False, True)
    assert corrected["length_m"] < legal["length_m"] / 2


def test_the_map_can_be_left_as_it_is(onward, fleet, tmp_path):
    command = ["routes", "train", "--network", fleet.folder / "wrong", fleet.folder / "early.csv", *QUICK]
    assert not any(onward.json(*command, "-o", tmp_path / "m", "--no-corrections")["corrections"].values())


def test_corrections_replace_no_other_file(onward, fleet, tmp_path):
    matches = tmp_path / "matches.geojson"
    onward.run("routes", "match", "--network", fleet.model, fleet.folder / "late.csv", "-o", matches)
    assert "is not a map of corrections" in onward.refusal(
        "routes", "corrections", fleet.model, "-o", matches
    )
    assert ".geojson" in onward.refusal("routes", "corrections", fleet.model, "-o", tmp_path / "a.csv")


def further(onward, fleet, output, *options, trips="late.csv"):
    return onward.json("routes", "train", "--from", fleet.model, fleet.folder / trips, "-o", output, *options)


def test_new_days_keep_the_corrections_and_replace_the_model(onward, fleet, tmp_path):
    model = shutil.copy(fleet.model, tmp_path / "nightly.onward")
    (tmp_path / "few.csv").write_text("".join((fleet.folder / "late.csv").open().readlines()[:300]))
    summary = onward.json("routes", "train", "--from", model, tmp_path / "few.csv", "-o", model)
    assert summary["trips"] < 20 and summary["corrections"]["reversed_one_way"] == 1
    assert summary["carried_over"] == {
        "trips": 400,
        "share_of_traffic": 1,
        "new_edges": 0,
        "lapsed_corrections": 0,
    }
    assert onward.json("routes", "plan", model, "--from", 3, "--to", 90)["routes"][0]["duration_s"] > 0
    again = onward.run(
        "routes", "train", "--from", model, fleet.folder / "early.csv", "-o", model, "--epochs", 1
    )
    assert "count twice" in again.stderr


def test_on_a_newer_map_a_correction_lapses_and_the_rest_carries_over(onward, fleet, tmp_path):
    # Its edges are numbered afresh from the mended street on.
    newer = ["--network", fleet.folder / "true"]
    summary = further(onward, fleet, tmp_path / "m", *newer, "--learning-rate", 0, trips="matched.csv")
    assert summary["carried_over"]["lapsed_corrections"] == 1 and not any(summary["corrections"].values())
    assert summary["carried_over"]["share_of_traffic"] == 1
    before, after = (
        onward.json("routes", "evaluate", model, fleet.folder / "early.csv")["accuracy"]
        for model in (fleet.model, tmp_path / "m")
    )
    assert after == pytest.approx(before, abs=0.02)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--dim", 32], "dim=16"),
        (["--model", "lpirnn"], "lpirnn=false"),
        (["--recipe", "paper"], "the recipe tuned"),
        (["--grid", 100], "has roads"),
        (["--profile", "taxi"], "profile car"),
        (["--time-zone", "Asia/Tokyo"], "time zone UTC"),
    ],
)
def test_what_a_model_must_keep_is_refused_by_name(onward, fleet, tmp_path, options, cause):
    command = ["routes", "train", "--from", fleet.model, fleet.folder / "late.csv", "-o", tmp_path / "m"]
    assert cause in onward.refusal(*command, *options)


def test_a_grid_keeps_its_cells(onward, fleet, tmp_path):
    first = onward.json(
        "routes", "train", "--grid", 70, fleet.folder / "late.csv", "-o", tmp_path / "m", *QUICK
    )
    (tmp_path / "few.csv").write_text("".join((fleet.folder / "early.csv").open().readlines()[:300]))
    then = onward.json(
        "routes", "train", "--from", tmp_path / "m", tmp_path / "few.csv", "-o", tmp_path / "m"
    )
    assert then["edges"] >= first["edges"] and then["carried_over"]["share_of_traffic"] == 1


def test_each_fix_gets_a_row_with_the_users_columns(onward, fleet, tmp_path):
    header, *lines = (fleet.folder / "late.csv").read_text().splitlines()[:20]
    lines[9] = re.sub(r",41\.", ",42.", lines[9])
    own = [f"{header},fuel,fare", *(f"{line},{i},007" for i, line in enumerate(lines))]
    (tmp_path / "gps.csv").write_text("\n".join(own))
    command = [
        "routes",
        "match",
        "--network",
        fleet.model,
        tmp_path / "gps.csv",
        "-o",
        tmp_path / "trips.csv",
    ]
    onward.run(*command, "--fixes", tmp_path / "fixes.csv")
    fixes, trips = rows(tmp_path / "fixes.csv"), rows(tmp_path / "trips.csv")
    assert [fix["fuel"] for fix in fixes] == [str(i) for i in range(19)]
    assert [i for i, fix in enumerate(fixes) if fix["status"] != "matched"] == [9]
    assert {fix["edge_id"] for fix in fixes} <= {
        "",
        *(edge for trip in trips for edge in trip["edges"].split()),
    }
    assert trips[0]["fare"] == "007" and "fuel" not in trips[0]
    assert "the same file" in onward.refusal(*command, "--fixes", tmp_path / "trips.csv")


def test_own_columns_never_take_a_name_that_onward_reads(onward, fleet, tmp_path):
    header, *lines = (fleet.folder / "late.csv").read_text().splitlines()[:20]
    own = [f"{header},piece,ride.map,gps_piece,,fare type", *(f"{line},a,b,c,d,e" for line in lines)]
    (tmp_path / "gps.csv").write_text("\n".join(own))
    onward.run(
        "routes", "match", "--network", fleet.model, tmp_path / "gps.csv", "-o", tmp_path / "trips.csv"
    )
    passed_on = {value: name for name, value in rows(tmp_path / "trips.csv")[0].items() if value.isalpha()}
    assert passed_on == {"a": "gps_piece", "b": "gps_ride_map", "c": "gps_gps_piece", "e": "fare type"}


def test_a_profile_chooses_the_roads_and_stays_with_the_folder(onward, tmp_path):
    osm = City(4).write_osm(tmp_path / "map.osm")
    osm.write_text(
        osm.read_text().replace("</way>", '<tag k="access" v="no"/><tag k="psv" v="yes"/></way>', 1)
    )
    car = onward.json("routes", "network", osm, "-o", tmp_path / "car")
    taxi = onward.json("routes", "network", osm, "-o", tmp_path / "taxi", "--profile", "taxi")
    assert taxi["edges"] == car["edges"] + 2
    assert (
        onward.json("routes", "network", tmp_path / "taxi", "-o", tmp_path / "copy")["edges"] == taxi["edges"]
    )
    command = ["routes", "network", tmp_path / "car", "-o", tmp_path / "other", "--profile", "taxi"]
    assert "profile car" in onward.refusal(*command)
    (tmp_path / "car/profile.csv").write_text("profile\n")
    assert "names no profile" in onward.refusal(*command)


def test_roads_refuses_an_area_that_is_inside_out(onward, fleet):
    assert "west" in onward.refusal("routes", "roads", fleet.model, "--west", -8, "--east", -9)


def test_the_fixes_of_a_parked_vehicle_are_not_called_stray(onward, fleet, tmp_path):
    header, *lines = (fleet.folder / "late.csv").read_text().splitlines()[:20]
    _, lon, lat, time = lines[5].split(",")
    parked = [f"parked,{lon},{lat},{int(time) + 15 * i}" for i in range(5)]
    (tmp_path / "gps.csv").write_text("\n".join([header, *lines, *parked]))
    outputs = ["-o", tmp_path / "trips.csv", "--fixes", tmp_path / "fixes.csv"]
    onward.run("routes", "match", "--network", fleet.model, tmp_path / "gps.csv", *outputs)
    assert {fix["status"] for fix in rows(tmp_path / "fixes.csv") if fix["trip_id"] == "parked"} == {
        "stationary"
    }
