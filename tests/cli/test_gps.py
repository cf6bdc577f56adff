"""`routes match` and `routes split` on a generated city."""

import csv
import json
from datetime import UTC, datetime

import pytest
from city import City, write_table, write_traces, write_trips

CITY = City(size=10)
# A U-turn on the first or last edge can fall between two fixes.
TRIPS = [
    trip for trip in CITY.trips(30) if len({CITY.edges[e].source for e in trip.edges}) == len(trip.edges)
]
TRIPS = TRIPS[:20]
TRACES = {trip.id: CITY.trace(trip, interval=15, noise=3) for trip in TRIPS}
ROUTES = [" ".join(map(str, trip.edges)) for trip in TRIPS]
FIXES = [(trip, *fix) for trip, fixes in TRACES.items() for fix in fixes]


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def iso(time):
    return datetime.fromtimestamp(time, UTC).isoformat()


def places(fixes):
    return [[lon, lat] for lon, lat, _ in fixes]


@pytest.fixture
def command(tmp_path):
    return "routes", "match", "--network", CITY.write(tmp_path / "city"), "-o", tmp_path / "out.csv"


@pytest.fixture
def match(onward, command):
    def run(*args):
        summary = onward.json(*command, *args)
        return rows_of(command[-1]), summary

    return run


def shuffled_fixes(path):
    rows = sorted((lat, lon, iso(time), trip) for trip, lon, lat, time in FIXES)
    write_table(path, ["Latitude", "Longitude", "Timestamp", "Trip ID"], rows)


def porto(path):
    rows = ((trip, 7, fixes[0][2], json.dumps(places(fixes))) for trip, fixes in TRACES.items())
    write_table(path, ["TRIP_ID", "TAXI_ID", "TIMESTAMP", "POLYLINE"], rows)


def wkt_lines(path):
    rows = (
        (trip, f"LINESTRING({','.join(f'{x} {y}' for x, y, _ in fixes)})", ",".join(str(f[2]) for f in fixes))
        for trip, fixes in TRACES.items()
    )
    write_table(path, ["id", "geom", "timestamp"], rows)


def wkt_points(path):
    write_table(path, ["trip_id", "geometry", "time"], ((t, f"POINT ({x} {y})", s) for t, x, y, s in FIXES))


def gpx(path):
    point = '<trkpt lon="{}" lat="{}"><time>{}</time></trkpt>\n'
    tracks = ("".join(point.format(x, y, iso(time)) for x, y, time in fixes) for fixes in TRACES.values())
    body = "".join(f"<trk><trkseg>{track}</trkseg></trk>" for track in tracks)
    path.write_text(f'<gpx xmlns="http://www.topografix.com/GPX/1/1">{body}</gpx>')


def feature(kind, coordinates, **properties):
    return {
        "type": "Feature",
        "geometry": {"type": kind, "coordinates": coordinates},
        "properties": properties,
    }


def geojson_lines(path):
    features = [
        feature("LineString", places(f), coordTimes=[iso(fix[2]) for fix in f]) for f in TRACES.values()
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}, indent=1))


def geojson_points(path):
    features = [feature("Point", [x, y], trip_id=trip, time=time) for trip, x, y, time in FIXES]
    path.write_text(json.dumps({"features": features, "type": "FeatureCollection"}))


def geojson_sequence(path):
    features = (feature("LineString", places(fixes), start_time=fixes[0][2]) for fixes in TRACES.values())
    path.write_text("".join(json.dumps(one) + "\n" for one in features))


@pytest.mark.parametrize(
    "write",
    [shuffled_fixes, porto, wkt_lines, wkt_points, gpx, geojson_lines, geojson_points, geojson_sequence],
)
def test_every_form_gives_the_routes_driven(match, tmp_path, write):
    write(tmp_path / "gps")
    rows, summary = match(tmp_path / "gps")
    assert sorted((int(row["start_time"]), row["edges"]) for row in rows) == [
        (trip.start_time, route) for trip, route in zip(TRIPS, ROUTES, strict=True)
    ]
    assert summary["fixes"] == summary["matched_fixes"] == len(FIXES)


def test_a_feature_a_line_passes_on_the_columns_that_a_collection_does(match, tmp_path):
    features = [feature("LineString", places(fixes), fare=7, rider={"age": 30}) for fixes in TRACES.values()]
    (tmp_path / "gps.json").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    (tmp_path / "gps.jsonl").write_text("".join(json.dumps(one) + "\n" for one in features))
    collection, sequence = (match(tmp_path / name)[0] for name in ("gps.json", "gps.jsonl"))
    assert sequence == collection and collection[0]["rider.age"] == "30"


def test_threads_do_not_change_the_result(match, tmp_path):
    gps = write_traces(tmp_path / "gps.csv", {trip.id: CITY.trace(trip, 2, noise=15) for trip in TRIPS})
    assert match(gps, "--threads", 1)[0] == match(gps, "--threads", 3)[0]


def test_a_vehicles_log_is_cut_into_trips_across_files(onward, command, tmp_path):
    log = [("van", x, y, time + 3600 * int(trip[1:])) for trip, x, y, time in FIXES]
    header = ["vehicle_id", "lon", "lat", "time"]
    files = (
        write_table(tmp_path / "a.csv", header, log[50:]),
        write_table(tmp_path / "b.csv", header, log[:50]),
    )
    assert "Cut 1 log into 20 trips" in onward.run(*command, *files).stderr
    rows = rows_of(command[-1])
    assert [(row["trip_id"], row["edges"]) for row in rows] == [
        (f"van-{i + 1}", r) for i, r in enumerate(ROUTES)
    ]


def test_what_is_dropped_is_counted_with_its_cause(match, tmp_path):
    x, y, time = TRACES["t0"][0]
    odd = {
        "parked": [(x, y, time), (0, 0, time + 1), (x, y, time + 2)],
        "abroad": [(lon + 1, lat, time) for lon, lat, time in TRACES["t0"]],
        "swapped": [(lat, lon, time) for lon, lat, time in TRACES["t0"]],
    }
    rows, summary = match(write_traces(tmp_path / "gps.csv", TRACES | odd))
    assert [row["edges"] for row in rows] == ROUTES
    assert summary["dropped_traces"] == {"stationary": 1, "off_map": 1, "swapped_lon_lat": 1, "no_route": 0}
    assert summary["fixes_without_position"] == 1


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        (lambda x, y: (y, x), "swapped"),
        (lambda x, y: (x * 111_000, y * 111_000), "projected metres"),
        (lambda x, y: (x + 5, y), "no trace lies on the map"),
    ],
)
def test_wrong_coordinates_are_refused_with_their_cause(onward, command, tmp_path, move, cause):
    rows = ((trip, *move(x, y), time) for trip, x, y, time in FIXES)
    assert cause in onward.refusal(
        *command, write_table(tmp_path / "gps.csv", ["trip", "x", "y", "time"], rows)
    )
    assert not command[-1].exists()


def test_the_output_never_replaces_the_network(onward, command, tmp_path):
    gps = write_traces(tmp_path / "gps.csv", TRACES)
    assert "also an input" in onward.refusal(*command[:-1], tmp_path / "city/edges.csv", gps)


def test_split_keeps_columns_and_the_pieces_of_a_trip(onward, tmp_path):
    rows = [("c", 30, "1 2", "x,y"), ("a", 10, "3 4", ""), ("b", 20, "5 6", ""), ("b", 40, "7 8", "")]
    trips = write_table(tmp_path / "trips.csv", ["trip_id", "start_time", "edges", "note"], rows)
    summary = onward.json("routes", "split", trips, "-o", tmp_path, "--test-fraction", 0.3)
    assert (summary["train_trips"], summary["test_trips"]) == (2, 1)
    assert [row["edges"] for row in rows_of(tmp_path / "train.csv")] == ["3 4", "5 6", "7 8"]
    assert (tmp_path / "test.csv").read_text() == 'trip_id,start_time,edges,note\nc,30,1 2,"x,y"\n'


def test_split_gps_matches_as_the_whole_does(onward, match, tmp_path):
    gps = write_traces(tmp_path / "gps.csv", TRACES)
    onward.run("routes", "split", gps, "-o", tmp_path, "--test-from", iso(TRIPS[15].start_time))
    whole, _ = match(gps)
    assert (match(tmp_path / "train.csv")[0], match(tmp_path / "test.csv")[0]) == (whole[:15], whole[15:])


def test_split_refuses_to_leave_a_side_empty(onward, tmp_path):
    trips = write_trips(tmp_path / "trips.csv", TRIPS)
    assert "no training trips" in onward.refusal("routes", "split", trips, "-o", tmp_path, "--test-days", 1)


@pytest.mark.parametrize("task", ["split", "match", "train"])
def test_a_file_that_is_given_twice_is_refused(onward, town, tmp_path, task):
    network = [] if task == "split" else ["--network", town / "network"]
    twice = [town / "gps.csv", town / "network/../gps.csv"]
    assert "given twice" in onward.refusal("routes", task, *network, *twice, "-o", tmp_path / "out")
