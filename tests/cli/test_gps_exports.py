"""GPS and trips as careless exports leave them, and in the forms of GIS tools."""

import csv
import json
import random
import struct

import pytest
from city import City, write_table

CITY = City(size=10)
DAY = 86_400
TRIPS = [t for t in CITY.trips(60) if len({CITY.edges[e].source for e in t.edges}) == len(t.edges)][:20]
ROUTES = [" ".join(map(str, trip.edges)) for trip in TRIPS]
TRACES = [CITY.trace(trip, interval=10, noise=3) for trip in TRIPS]
HEADER = ["trip_id", "lon", "lat", "time"]
# A trip a day.
FIXES = [(f"t{n}", x, y, time + n * DAY) for n, trace in enumerate(TRACES) for x, y, time in trace]
LINES = [[(x, y) for x, y, _ in trace] for trace in TRACES]
MATCHED = [(f"t{n}", route, 1_700_000_001 + n * DAY) for n, route in enumerate(ROUTES)]
MATCHED_HEADER = ["trip_id", "edges", "start_time"]


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture
def table(tmp_path):
    return lambda rows, header=HEADER, name="in.csv": write_table(tmp_path / name, header, rows)


@pytest.fixture
def command(tmp_path):
    return "routes", "match", "--network", CITY.write(tmp_path / "city"), "-o", tmp_path / "out.csv"


@pytest.fixture
def routes(onward, command):
    def match(*args, **counts):
        summary = onward.json(*command, *args)
        assert {key: summary[key] for key in counts} == counts
        return [row["edges"] for row in rows_of(command[-1])]

    return match


@pytest.fixture
def split(onward, tmp_path):
    def run(*args):
        onward.run("routes", "split", *args, "-o", tmp_path / "split", "--threads", 1)
        return rows_of(tmp_path / "split/train.csv"), rows_of(tmp_path / "split/test.csv")

    return run


def wkb(points, order="<", kind=2, extra=()):
    head = struct.pack(f"{order}BI", order == "<", kind) + struct.pack(f"{order}I", 4326) * (kind >> 29 & 1)
    body = b"".join(struct.pack(f"{order}{2 + len(extra)}d", *point, *extra) for point in points)
    return (head + struct.pack(f"{order}I", len(points)) * (kind & 0xFF != 1) + body).hex()


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda line: str(tuple(line)),
        wkb,
        lambda line: "\\x" + wkb(line, ">", 1002, [7]),
        lambda line: wkb(line, "<", 0xE0000002, [7, 8]).upper(),
        lambda line: "010500000002000000" + wkb(line[:3]) + wkb(line[2:]),
    ],
)
def test_lines_as_tuples_and_well_known_binary(routes, table, spell):
    assert routes(table([(n, spell(line)) for n, line in enumerate(LINES)], ["id", "geometry"])) == ROUTES


def test_points_as_well_known_binary(routes, table):
    rows = [(trip, wkb([(x, y)], kind=0x20000001), time) for trip, x, y, time in FIXES]
    assert routes(table(rows, ["trip_id", "geom", "time"])) == ROUTES


def geojson(path, features):
    listed = [
        {"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": points}}
        for kind, points, properties in features
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": listed}))
    return path


def test_nested_properties_keep_their_meaning(routes, tmp_path):
    features = [
        ("Point", [x, y], {"trip": {"id": trip}, "vehicle": {"id": "van"}}) for trip, x, y, _ in FIXES
    ]
    assert routes(geojson(tmp_path / "gps.json", features)) == ROUTES


def test_a_line_counts_before_the_place_that_labels_it(routes, tmp_path):
    features = [("LineString", line, {"lon": line[0][0], "lat": line[0][1]}) for line in LINES]
    assert routes(geojson(tmp_path / "gps.json", features)) == ROUTES


def gpx(path, tracks, prefix=""):
    def point(x, y, time=None):
        return f'<trkpt lon="{x}" lat="{y}">{f"<time>{time}</time>" if time else ""}</trkpt>'

    body = "".join(
        "<trk>" + "".join(f"<trkseg>{''.join(point(*p) for p in part)}</trkseg>" for part in track) + "</trk>"
        for track in tracks
    )
    text = f"<gpx>{body}</gpx>".replace("<", f"<{prefix}").replace(f"<{prefix}/", f"</{prefix}")
    path.write_text(text)
    return path


def test_no_road_is_invented_between_untimed_parts(routes, tmp_path):
    parts = [LINES[0][:4], LINES[0][3:], LINES[1]]
    assert routes(gpx(tmp_path / "gps.gpx", [parts])) == ROUTES[:2]
    assert routes(geojson(tmp_path / "gps.json", [("MultiLineString", parts, {})])) == ROUTES[:2]


@pytest.mark.parametrize("prefix", ["", "ns0:"])
def test_gpx_with_a_prefix_and_with_tracks_that_lack_times(routes, tmp_path, prefix):
    tracks = [[LINES[0]], [TRACES[1]], [TRACES[2][:3] + LINES[2][3:]]]
    assert routes(gpx(tmp_path / "gps.gpx", tracks, prefix), fixes_without_time=0) == ROUTES[:3]


def rounded(step):
    return [(trip, x, y, time // step * step) for trip, x, y, time in FIXES]


@pytest.mark.parametrize("step", [1, 60, DAY])
def test_fixes_that_were_exported_twice_count_once(routes, table, step):
    fixes = rounded(step)
    assert routes(table(fixes + fixes), copied_fixes=len(fixes)) == ROUTES
    assert routes(table(fixes[:108]), table(fixes[70:], name="b.csv"), copied_fixes=38) == ROUTES


def test_whole_traces_that_were_exported_twice_count_once(routes, table, tmp_path):
    assert routes(table([fix[:3] for fix in FIXES] * 2, HEADER[:3])) == ROUTES
    assert routes(table([(n, line) for n, line in enumerate(LINES)] * 2, ["id", "geometry"])) == ROUTES
    assert routes(*(gpx(tmp_path / name, [[TRACES[0]]]) for name in ("a.gpx", "b.gpx"))) == ROUTES[:1]


def test_real_repeats_stay(routes, table):
    there_and_back = [("t", x, y, 0) for x, y in LINES[0] + LINES[0][-2::-1]]
    routes(table(there_and_back), copied_fixes=0)
    waiting = [("t", x, y, 0) for x, y in LINES[0][:1] * 3 + LINES[0]]
    routes(table(waiting), copied_fixes=0)
    assert routes(table([[line] for line in LINES[:1] * 3], ["geometry"])) == ROUTES[:1] * 3
    next_month = [(trip, x, y, time + 30 * DAY) for trip, x, y, time in FIXES]
    assert routes(table(FIXES), table(next_month, name="b.csv")) == ROUTES * 2


def test_ties_follow_a_newest_first_file(onward, command, routes, table):
    assert routes(table(rounded(60)[::-1])) == ROUTES[::-1]
    by_day = table(rounded(DAY)[::-1])
    assert "--row-order" in onward.refusal(*command, by_day)
    assert routes(by_day, "--row-order", "newest-first") == ROUTES[::-1]


@pytest.mark.parametrize("ties", [1, -1])
@pytest.mark.parametrize("newest_first", [False, True])
def test_places_settle_the_order_of_ties_whichever_way_the_times_run(routes, table, ties, newest_first):
    rows = sorted(rounded(60)[::ties], key=lambda row: row[3], reverse=newest_first)
    assert sorted(routes(table(rows))) == sorted(ROUTES)


def test_trip_ids_that_count_down_within_one_day_are_in_doubt(onward, command, routes, table):
    rows = [(*fix[:3], "2024-01-01") for fix in FIXES]
    assert routes(table(rows)) == ROUTES
    assert "--row-order" in onward.refusal(*command, table(rows[::-1]))
    assert routes(table(rows[::-1]), "--row-order", "newest-first") == ROUTES[::-1]


def test_shuffled_ties_are_named_as_a_cause(onward, command, table):
    fixes = [
        (trip.id, x, y, time // 600 * 600) for trip in TRIPS for x, y, time in CITY.trace(trip, 3, noise=3)
    ]
    random.Random(0).shuffle(fixes)
    assert "same time are shuffled" in onward.refusal(*command, table(fixes))


def test_drives_that_share_a_trip_id_are_parted(routes, command, table):
    rows = [(int(trip[1:]) // 2, *fix) for trip, *fix in FIXES]
    assert routes(table(rows), parted_trips={"ids": 10, "drives": 20}) == ROUTES
    assert [row["trip_id"] for row in rows_of(command[-1])[:3]] == ["0-1", "0-2", "1-1"]
    stale = ("t0", *LINES[1][0], FIXES[0][3] - 3600)
    assert routes(table([stale, *FIXES]), lone_fixes=1, traces=20) == ROUTES


def test_a_trip_that_waits_or_runs_past_midnight_stays_one(routes, table):
    before, after = TRACES[0][:5], TRACES[0][4:]
    waits = [("t", *fix) for fix in before] + [("t", x, y, time + 7200) for x, y, time in after]
    assert routes(table(waits), traces=1) == ROUTES[:1]
    dated = [("t", x, y, f"2024-01-0{1 + (i > 2)}") for i, (x, y) in enumerate(LINES[0][::2])]
    routes(table(dated), traces=1, lone_fixes=0)


def test_trip_ids_that_a_spreadsheet_rounded_are_refused(onward, command, routes, table):
    gps = table([(f"1.3970{int(trip[1:]) // 4}E+18", *fix) for trip, *fix in FIXES])
    assert "lost its last digits" in onward.refusal(*command, gps)
    assert routes(gps, "--cut-minutes", 10) == ROUTES


@pytest.mark.parametrize("spoil_start", [False, True])
@pytest.mark.parametrize(
    ("spoil", "cause"), [(lambda x, y: (0, 0), "no position"), (lambda x, y: (-x, y), "far off the map")]
)
def test_a_file_that_mostly_has_no_usable_place_is_refused(
    onward, command, routes, table, spoil, cause, spoil_start
):
    sound = range(15, 20) if spoil_start else range(5)
    gps = table([(t, *((x, y) if int(t[1:]) in sound else spoil(x, y)), time) for t, x, y, time in FIXES])
    refusal = onward.refusal(*command, gps)
    assert cause in refusal
    assert routes(gps, *refusal.split()[-2:]) == [ROUTES[n] for n in sound]


def test_trips_that_leave_the_map_are_ordinary(routes, table):
    x, y, time = TRACES[-1][-1]
    away = [("t19", x + step / 500, y + step / 500, time + 19 * DAY + 10 * step) for step in range(1, 2000)]
    assert routes(table(FIXES + away))[:19] == ROUTES[:19]
    abroad = [(t, x + (int(t[1:]) % 4 > 0), y, time) for t, x, y, time in FIXES]
    assert routes(table(abroad)) == ROUTES[::4]


@pytest.mark.parametrize("step", [1, 60])
@pytest.mark.parametrize(
    "shorten", [lambda v: round(v, 5), lambda v: struct.unpack("f", struct.pack("f", v))[0]]
)
def test_copies_that_are_rounded_differently_count_once(routes, table, step, shorten):
    fixes = rounded(step)
    again = [(trip, shorten(x), shorten(y), time) for trip, x, y, time in fixes]
    assert routes(table(fixes), table(again, name="b.csv"), copied_fixes=len(fixes)) == ROUTES
    assert routes(table(fixes + again), copied_fixes=len(fixes)) == ROUTES
    lines = [(n, [(shorten(x), shorten(y)) for x, y in line]) for n, line in enumerate(LINES)]
    assert routes(table([*enumerate(LINES), *lines], ["id", "geometry"])) == ROUTES


def test_a_row_number_does_not_hide_a_copy_of_a_matched_trip(split, table):
    header = [*MATCHED_HEADER, "row"]
    assert sum(map(len, split(table([(*row, n) for n, row in enumerate(MATCHED * 2)], header)))) == 20
    by_day = [(trip, route, time // DAY * DAY, n) for n, (trip, route, time) in enumerate(MATCHED * 2)]
    assert sum(map(len, split(table(by_day, header)))) == 40


def test_trip_numbers_that_restart_for_each_vehicle_stay_apart(routes, command, split, table):
    gps = table([(f"van{trip}", 1, *fix) for trip, *fix in FIXES], ["vehicle_id", *HEADER])
    assert routes(gps) == ROUTES
    for source in (gps, command[-1]):
        _, test = split(source)
        assert [row["vehicle_id"] for row in test] == [f"vant{n}" for n in range(16, 20)]


@pytest.mark.parametrize(("placeholder", "cause"), [("NULL", "missing id"), ("0", "stand for no trip")])
def test_a_placeholder_is_no_trip(onward, command, table, placeholder, cause):
    between = [(placeholder, x, y, time + hour * 3600) for hour in (5, 9) for _, x, y, time in FIXES]
    assert cause in onward.refusal(*command, table(FIXES + between))


@pytest.mark.parametrize("far_off", [0, 4_070_908_800])
def test_a_far_off_time_is_missing(routes, split, table, far_off):
    gps = table([*FIXES, ("t3", *LINES[9][0], far_off)])
    assert routes(gps, fixes_without_time=1) == ROUTES
    for source in (gps, table([*MATCHED, ("odd", ROUTES[0], far_off)], MATCHED_HEADER, "trips.csv")):
        train, test = split(source, "--test-days", 4.5)
        assert (len(train), len(test)) == (15, 5)


def test_vehicles_in_a_column_of_unknown_name_are_refused(onward, command, routes, table):
    rows = [(f"v{n}", x, y, 10 * i + n % 10) for n, line in enumerate(LINES) for i, (x, y) in enumerate(line)]
    gps = table(sorted(rows, key=lambda row: row[3]), ["truck", *HEADER[1:]])
    assert "--vehicle" in onward.refusal(*command, gps)
    assert sorted(routes(gps, "--vehicle", "truck")) == sorted(ROUTES)


def test_vehicles_that_share_a_log_for_part_of_the_time_are_refused(onward, command, table):
    together = [
        (x, y, time - trace[0][2] + FIXES[0][3] - DAY) for trace in TRACES[:4] for x, y, time in trace
    ]
    assert "--vehicle" in onward.refusal(*command, table(together + [fix[1:] for fix in FIXES], HEADER[1:]))


def test_matched_trips_that_were_exported_twice_count_once(onward, command, split, table, tmp_path):
    files = table(MATCHED[:15], MATCHED_HEADER), table(MATCHED[10:], MATCHED_HEADER, "b.csv")
    assert sum(map(len, split(*files))) == 20
    train = "routes", "train", *command[2:4], "--epochs", 1, "-o"
    summary = onward.json(*train, tmp_path / "a.onward", *files)
    assert (summary["trips"], summary["input"]["copied_rows"]) == (20, 5)
    popular = table([[route] for route in ROUTES * 2], ["edges"])
    assert onward.json(*train, tmp_path / "b.onward", popular)["trips"] == 40


def test_a_trip_exactly_test_days_old_is_for_training(split, table):
    _, test = split(table(MATCHED, MATCHED_HEADER), "--test-days", 2)
    assert [row["trip_id"] for row in test] == ["t18", "t19"]


def test_a_small_fleet_gets_no_flags_and_the_reason(onward, command, table, tmp_path):
    rows = [(trip.id, " ".join(map(str, trip.edges)), trip.start_time) for trip in CITY.trips(300)]
    onward.run(
        "routes", "train", *command[2:4], table(rows[:200], MATCHED_HEADER), "-o", tmp_path / "m.onward"
    )
    scored = table(rows[200:], MATCHED_HEADER)
    summary = onward.json("routes", "score", tmp_path / "m.onward", scored, "-o", tmp_path / "scores.csv")
    assert summary["flagged"] == 0 and "34 validation trips" in summary["no_flags"]
    assert any(float(row["detour_score"]) > 0 for row in rows_of(tmp_path / "scores.csv"))


@pytest.mark.parametrize(
    ("start", "kind"),
    [(b"\0\0\x27\x0a", "shapefile"), (b"SQLite format 3\0", "GeoPackage"), (b"ARROW1", "Feather")],
)
def test_a_binary_gis_file_is_named(onward, command, tmp_path, start, kind):
    (tmp_path / "gis").mkdir()
    path = tmp_path / "gis/edges.shp"
    path.write_bytes(start + bytes(100))
    assert kind in onward.refusal(*command, path)
    for source in (path, path.parent):
        assert kind in onward.refusal("routes", "network", source, "-o", tmp_path / "net")
