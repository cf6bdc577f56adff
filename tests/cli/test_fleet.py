"""Travel times, tracking and audits, on the demo's city with its rush hours."""

import csv
import random
import shutil
import statistics

import pytest
from city import City, Driver, Trip, lon_lat, write_table, write_traces, write_trips
from serving import Server

CITY = City(size=8)
MONDAY, SUNDAY = "2024-01-15", "2024-01-14"


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def as_fixes(trace):
    return [{"lon": lon, "lat": lat, "time": time} for lon, lat, time in trace]


def edge_near(node):
    return CITY.leaving[node][0]


def drive(*nodes):
    """The edges of a trip that calls at these junctions."""
    rng = random.Random(1)
    driver, edges = Driver(CITY, rng), [edge_near(nodes[0])]
    for node in nodes[1:]:
        edges += driver.drive(edges[-1], edge_near(node), rng)[1:]
    return edges


def trace_of(*nodes):
    return CITY.trace(Trip("t", 1_705_320_000, drive(*nodes)), noise=3)


def with_stop(trace, node, seconds):
    x, y = lon_lat(CITY.nodes[node])
    at = min(range(len(trace)), key=lambda i: abs(trace[i][0] - x) + abs(trace[i][1] - y))
    waiting = [(*trace[at][:2], trace[at][2] + second) for second in range(0, seconds, 5)]
    return trace[:at] + waiting + [(lon, lat, time + seconds) for lon, lat, time in trace[at:]]


def test_paths_are_timed_from_their_edges_and_start_alone(onward, town, town_model, tmp_path):
    truth = rows(town / "test.csv")
    bare = [[row[key] for key in ("trip_id", "start_time", "edges")] for row in truth]
    write_table(tmp_path / "bare.csv", ["trip_id", "start_time", "edges"], bare)
    for source in (town / "test.csv", tmp_path / "bare.csv"):
        onward.run("routes", "time", town_model, source, "-o", tmp_path / f"{source.stem}-times.csv")
    times = rows(tmp_path / "test-times.csv")
    assert times == rows(tmp_path / "bare-times.csv")
    assert list(times[0]) == ["trip_id", "duration_s", "duration_p10_s", "duration_p90_s"]
    pairs = [(time, float(row["duration_s"])) for time, row in zip(times, truth, strict=True)]
    assert statistics.mean(abs(float(time["duration_s"]) / true - 1) for time, true in pairs) < 0.22
    inside = [float(time["duration_p10_s"]) <= true <= float(time["duration_p90_s"]) for time, true in pairs]
    assert 0.65 < statistics.mean(inside) < 0.92


def test_a_quote_knows_the_rush_hours_of_working_days(server):
    def quote(depart):
        ends = {"from": "-8.6495,41.1405", "to": "-8.639,41.148"}
        return server.ask("plan", {**ends, "depart": depart})["routes"][0]["duration_s"]

    assert quote(f"{MONDAY}T08:30") > 1.15 * max(quote(f"{MONDAY}T03:00"), quote(f"{SUNDAY}T08:30"))


def test_times_with_no_offset_are_on_the_fleets_clocks(onward, town, tmp_path):
    train = ["routes", "train", "--network", town / "network", town / "train.csv", "--epochs", 1]
    assert 'no time zone "Mars"' in onward.refusal(*train, "-o", tmp_path / "m", "--time-zone", "Mars")
    summary = onward.json(*train, "-o", tmp_path / "m", "--time-zone", "Asia/Tokyo")
    assert summary["travel_time"]["time_zone"] == "Asia/Tokyo"
    starts = [f"{MONDAY} 17:30", f"{MONDAY} 17:30+09:00", f"{MONDAY}T08:30Z", f"{MONDAY} 08:30"]
    path = " ".join(map(str, drive(0, 63)))
    write_table(
        tmp_path / "t.csv", ["trip_id", "start_time", "edges"], [(i, t, path) for i, t in enumerate(starts)]
    )
    onward.run("routes", "time", tmp_path / "m", tmp_path / "t.csv", "-o", tmp_path / "out.csv")
    local, with_offset, in_utc, quiet = (float(row["duration_s"]) for row in rows(tmp_path / "out.csv"))
    assert local == with_offset == in_utc > 1.15 * quiet


def test_a_model_without_times_says_so(onward, town, tmp_path):
    trips, model = write_trips(tmp_path / "trips.csv", CITY.trips(50)), tmp_path / "m"
    done = onward.run("routes", "train", "--network", town / "network", trips, "-o", model, "--epochs", 1)
    assert "no travel times" in done.stderr
    assert "no travel times" in onward.refusal("routes", "time", model, trips, "-o", tmp_path / "out.csv")
    gps = write_traces(tmp_path / "gps.csv", {"t": trace_of(0, 63)[:10]})
    (answer,) = onward.json("routes", "track", model, gps, "--to", 7)["trips"]
    assert "no travel times" in answer["no_times"] and "duration_s" not in answer["arrival"]


def test_timed_fixes_teach_the_rest_of_a_trip(onward, town, tmp_path):
    def waiting_first(trace):
        return [(*trace[0][:2], trace[0][2] - second) for second in range(150, 0, -10)] + trace

    traces = {trip.id: waiting_first(CITY.trace(trip, 10)) for trip in CITY.trips(400, apart=3000)}
    gps, model = write_traces(tmp_path / "gps.csv", traces), tmp_path / "m"
    onward.run("routes", "train", "--network", town / "network", gps, "-o", model, "--epochs", 1)
    with Server(onward, model) as server:
        path = {"edges": list(map(str, drive(0, 63)))}
        whole, rest = (server.ask("time", path | {"under_way": flag})["duration_s"] for flag in (False, True))
    assert whole > rest + 60


def test_tracking_follows_a_trip_to_its_destination(server):
    trace = trace_of(0, 63)
    to = "{},{}".format(*trace[-1][:2])
    early, late = (server.ask("track", {"fixes": as_fixes(trace[:count]), "to": to}) for count in (8, -6))
    assert int(early["position"]["edge"]) in drive(0, 63)
    assert early["arrival"]["edges"][0] == early["position"]["edge"]
    assert early["arrival"]["duration_s"] > 2 * late["arrival"]["duration_s"]
    assert early["arrival"]["time"].startswith(f"{MONDAY}T12:0")
    assert sum(road["probability"] for road in early["next"]) == pytest.approx(1, abs=1e-3)
    assert (early["off_route"], late["off_route"]) == (False, False)

    unbooked = server.ask("track", {"fixes": as_fixes(trace[:8])})
    assert unbooked["arrival"]["edges"][-1] == unbooked["destinations"][0]["id"]
    assert (unbooked["arrival"]["booked"], unbooked["off_route"]) == (False, None)
    standing = server.ask("track", {"fixes": as_fixes(trace[:1]), "to": to})
    assert not standing["position"]["heading_known"] and standing["off_route"] is False
    assert "off the map" in server.ask("track", {"fixes": [{"lon": 1, "lat": 1}]}, 404)


def test_tracking_sees_a_vehicle_leave_its_route(server):
    fixes = as_fixes(trace_of(3, 59))
    astray = server.ask("track", {"fixes": fixes, "to": str(edge_near(6))})
    assert astray["off_route"] is True and astray["excess_m"] > 1000
    given = [str(edge) for edge in drive(3, 59)]
    assert server.ask("track", {"fixes": fixes[:-3], "route": given})["off_route"] is False
    assert server.ask("track", {"fixes": fixes, "route": given[:2]})["off_route"] is True


def test_a_match_that_breaks_a_turn_restriction_can_be_asked_about(onward, town, tmp_path):
    path = [str(edge) for edge in drive(0, 63)]
    network, model = shutil.copytree(town / "network", tmp_path / "network"), tmp_path / "m"
    (network / "forbidden_turns.csv").write_text(f"from_edge,to_edge\n{path[3]},{path[4]}\n")
    onward.run("routes", "train", "--network", network, town / "train.csv", "-o", model, "--epochs", 1)
    with Server(onward, model) as server:
        for query in ("next", "destination"):
            assert server.ask(query, {"edges": path[:7]}) == server.ask(query, {"edges": path[4:7]})
        score = server.ask("score", {"edges": path})
        assert (score["edges"], score["pieces"]) == (path, 2)
        assert "no legal turn" in server.ask("score", {"edges": path[3:5]}, 404)
        assert server.ask("time", {"edges": path}) != server.ask("time", {"edges": path[4:]})
        assert "depart" in server.ask("time", {"edges": path, "depart": "soon"}, 400)


def test_matching_and_tracking_say_that_a_trace_left_the_map(server):
    trace = trace_of(0, 63)
    lon, lat, time = trace[-1]
    away = [(lon + i / 500, lat + i / 500, time + 20 * i) for i in range(1, 13)]
    whole, part = (server.ask("match", {"fixes": as_fixes(fixes)}) for fixes in (trace, trace + away))
    assert (whole["cut_short"], part["cut_short"], part["starts_late"]) == (False, True, False)
    assert part["explained"] < 0.8 < whole["explained"]
    lost = server.ask("track", {"fixes": as_fixes(trace + away), "to": "7"})
    assert (lost["off_map"], lost["arrival"]) == (True, None)


def test_an_audit_has_a_row_for_every_whole_trip(onward, server, town_model, tmp_path):
    round_about, direct = trace_of(0, 63, 6), trace_of(0, 63)
    away = [(-8.67, 41.13 + i / 1000, direct[20][2] + 60 + 30 * i) for i in range(6)]
    traces = {
        "direct": direct,
        "round": round_about,
        "errand": with_stop(round_about, 63, 300),
        "broken": direct[:20] + away + [(x, y, time + 400) for x, y, time in direct[20:]],
        "elsewhere": [(x + 0.1, y, time) for x, y, time in direct],
    }
    owners = {name: "b" if name in ("round", "errand") else "a" for name in traces}
    fixes = [
        (name, owners[name], x, y, time + 9000 * i)
        for i, name in enumerate(traces)
        for x, y, time in traces[name]
    ]
    gps = write_table(tmp_path / "gps.csv", ["trip_id", "vehicle_id", "lon", "lat", "time"], fixes)
    scores, totals = tmp_path / "scores.csv", tmp_path / "vehicles.csv"
    summary = onward.json("routes", "score", town_model, gps, "-o", scores, "--by-vehicle", totals)
    found = {row["trip_id"]: row for row in rows(scores)}
    assert len(found) == summary["trips"] == 5
    assert {name: row["finding"] for name, row in found.items()} == {
        "direct": "usual",
        "round": "detour",
        "errand": "stop",
        "broken": "detour",
        "elsewhere": "unchecked",
    }
    assert float(found["round"]["score"]) > 1 > float(found["errand"]["score"])
    assert abs(float(found["direct"]["excess_m"])) < 300 and float(found["errand"]["excess_m"]) > 1500
    assert found["errand"]["stops"] == "1" and 280 < float(found["errand"]["stopped_s"]) < 380
    assert found["broken"]["pieces"] == "2" and float(found["broken"]["excess_m"]) > 3000
    by_vehicle = {row["vehicle_id"]: row for row in rows(totals)}
    assert [by_vehicle["b"][key] for key in ("trips", "flagged", "explained_by_stops")] == ["2", "1", "1"]
    assert by_vehicle["b"]["flagged_excess_m"] == found["round"]["excess_m"]

    trips = [
        {"trip_id": name, "vehicle_id": owners[name], "fixes": as_fixes(traces[name])} for name in traces
    ]
    answer = server.ask("audit", {"trips": trips})
    assert {trip["trip_id"]: trip["driven_m"] for trip in answer["trips"]} == {
        name: float(row["driven_m"]) for name, row in found.items()
    }
    assert [vehicle["vehicle_id"] for vehicle in answer["vehicles"]] == list(by_vehicle)
    assert server.ask("score", {"fixes": trips[2]["fixes"]})["stops"] == answer["trips"][2]["stops"]


def test_a_matched_file_keeps_its_stops(onward, town_model, tmp_path):
    gps = write_traces(tmp_path / "gps.csv", {"errand": with_stop(trace_of(0, 63, 6), 63, 300)})
    onward.run("routes", "match", "--network", town_model, gps, "-o", tmp_path / "matched.csv")
    onward.run("routes", "score", town_model, tmp_path / "matched.csv", "-o", tmp_path / "scores.csv")
    (row,) = rows(tmp_path / "scores.csv")
    assert (row["stops"], row["finding"]) == ("1", "stop")
