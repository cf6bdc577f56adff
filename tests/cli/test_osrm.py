"""OSRM's API, through routingpy and by hand."""

import csv
import json
import math
import random
from itertools import pairwise
from urllib.parse import quote

import pytest
from routingpy import OSRM
from routingpy.exceptions import RouterApiError
from serving import Server


@pytest.fixture(scope="module")
def server(onward, town_model):
    with Server(onward, town_model) as running:
        yield running


@pytest.fixture(scope="module")
def client(server):
    return OSRM(base_url=server.url)


@pytest.fixture(scope="module")
def places(town):
    """Points anywhere in the town, mostly a little off its roads."""
    with open(town / "network" / "nodes.csv") as file:
        lons, lats = zip(
            *((float(row["lon"]), float(row["lat"])) for row in csv.DictReader(file)), strict=True
        )
    draw = random.Random(1).uniform
    return [[round(draw(min(lons), max(lons)), 6), round(draw(min(lats), max(lats)), 6)] for _ in range(1000)]


def path_of(service, places, options=""):
    return f"/{service}/v1/driving/{';'.join(f'{lon},{lat}' for lon, lat in places)}?{options}"


def get(server, *request):
    status, answer = server.get(path_of(*request))
    assert (status, answer["code"]) == (200, "Ok"), answer
    return answer


def metres(line):
    return sum(
        111_195 * math.hypot((b[0] - a[0]) * math.cos(math.radians(a[1])), b[1] - a[1])
        for a, b in pairwise(line)
    )


def test_a_route_is_the_plan(onward, town_model, client, places):
    start, end = (",".join(map(str, place)) for place in places[:2])
    plan = onward.json("routes", "plan", town_model, "--from", start, "--to", end, "-k", 1)["routes"][0]
    lines = {}
    for encoding in ["polyline", "polyline6", "geojson"]:
        route = client.directions(places[:2], geometries=encoding, overview="full")
        assert route.raw["routes"][0]["distance"] == pytest.approx(plan["length_m"], abs=0.2)
        assert route.raw["routes"][0]["duration"] == pytest.approx(plan["duration_s"], abs=0.2)
        lines[encoding] = [value for point in route.geometry for value in point]
    assert lines["polyline"] == pytest.approx(lines["geojson"], abs=1e-5)
    assert lines["polyline6"] == pytest.approx(lines["geojson"], abs=1e-6)
    assert [point["location"] for point in route.raw["waypoints"]] == [route.geometry[0], route.geometry[-1]]

    simplified = client.directions(places[:2]).geometry
    assert len(simplified) <= len(route.geometry)
    assert metres(simplified) == pytest.approx(plan["length_m"], rel=0.02)
    alternatives = client.directions(places[:2], alternatives=2)
    assert len({str(route.geometry) for route in alternatives}) == 3


@pytest.mark.parametrize("straight", ["true", "false"])
def test_legs_steps_and_annotations_add_up(server, places, straight):
    options = f"steps=true&annotations=true&geometries=geojson&overview=full&continue_straight={straight}"
    answer = get(server, "route", places[:6], options)
    route, stops = answer["routes"][0], [point["location"] for point in answer["waypoints"]]
    assert metres(route["geometry"]["coordinates"]) == pytest.approx(route["distance"], rel=0.01)
    turns = []
    for leg, (start, end) in zip(route["legs"], pairwise(stops), strict=True):
        first, *middle, last = (step["maneuver"] for step in leg["steps"])
        assert (first["type"], last["type"], last["location"]) == ("depart", "arrive", end)
        assert metres([first["location"], start]) < 1.1
        turns += middle
        for key in ["distance", "duration"]:
            assert sum(step[key] for step in leg["steps"]) == pytest.approx(leg[key], abs=1)
            assert sum(leg["annotation"][key]) == pytest.approx(leg[key], abs=2)
    for key in ["distance", "duration"]:
        assert sum(leg[key] for leg in route["legs"]) == pytest.approx(route[key])
    sides = {
        (turn["modifier"], (turn["bearing_after"] - turn["bearing_before"]) % 360 < 180) for turn in turns
    }
    assert sides & {("left", False), ("right", True)} and not sides & {("left", True), ("right", False)}


def test_a_silent_waypoint_ends_no_leg(server, places):
    whole, silent = (get(server, "route", places[:3], options) for options in ["", "waypoints=0;2"])
    assert (len(silent["waypoints"]), len(silent["routes"][0]["legs"])) == (2, 1)
    assert silent["routes"][0]["geometry"] == whole["routes"][0]["geometry"]


def test_a_table_is_the_matrix(onward, town_model, client, server, places, tmp_path):
    listed, written = tmp_path / "places.csv", tmp_path / "matrix.csv"
    listed.write_text(
        "id,lon,lat\n" + "".join(f"{i},{lon},{lat}\n" for i, (lon, lat) in enumerate(places[:5]))
    )
    onward.run("routes", "matrix", town_model, "--from", listed, "--to", listed, "-o", written)
    table = client.matrix(places[:5])
    with open(written) as file:
        cells = list(csv.DictReader(file))
    assert len(cells) == 25
    for cell in cells:
        row, column = int(cell["from_id"]), int(cell["to_id"])
        assert table.durations[row][column] == pytest.approx(float(cell["duration_s"]), abs=0.11)
        assert table.distances[row][column] == pytest.approx(float(cell["length_m"]), abs=0.11)

    part = get(server, "table", places[:5], "sources=3&destinations=4;0&scale_factor=2")
    assert part["durations"] == [pytest.approx([2 * table.durations[3][i] for i in (4, 0)], abs=0.2)]
    assert "distances" not in part and (len(part["sources"]), len(part["destinations"])) == (1, 2)


def test_a_thousand_places_fit_in_a_request(client, places):
    table = client.matrix(places, radiuses=[35000] * 1000, sources=[0, 1], destinations=list(range(1000)))
    assert [len(row) for row in table.durations] == [1000, 1000] and None not in table.durations[0]


def test_nearest_heeds_number_and_bearing(server, places):
    roads = get(server, "nearest", places[:1], "number=4")["waypoints"]
    distances = [road["distance"] for road in roads]
    assert len(roads) == 4 and distances == sorted(distances)
    assert distances == pytest.approx([metres([places[0], road["location"]]) for road in roads], abs=0.5)
    east, north = (get(server, "nearest", places[:1], f"bearings={way},30")["waypoints"] for way in (90, 0))
    assert east[0]["location"] != north[0]["location"]


def test_match_finds_a_route_again_and_drops_an_outlier(server, places):
    route = get(server, "route", places[2:4], "geometries=geojson&overview=full")["routes"][0]
    line = route["geometry"]["coordinates"]
    trace = [
        line[0],
        *([(a + b) / 2 for a, b in zip(*pair, strict=True)] for pair in pairwise(line)),
        line[-1],
    ]
    trace.insert(2, [trace[2][0] + 0.2, trace[2][1]])
    times = ";".join(str(1_700_000_000 + 15 * i) for i in range(len(trace)))
    answer = get(server, "match", trace, f"timestamps={times}")
    (matching,), points = answer["matchings"], answer["tracepoints"]
    assert matching["distance"] == pytest.approx(route["distance"], rel=0.03) and matching["confidence"] > 0.5
    assert points.pop(2) is None
    assert [point["waypoint_index"] for point in points] == list(range(len(matching["legs"]) + 1))


def test_coordinates_may_be_a_polyline(server, places):
    # One of the route's two ends, and a point that repeats it, which is written "??".
    line = get(server, "route", [places[0], places[0]], "geometries=polyline6")["routes"][0]["geometry"]
    assert line.endswith("??")
    for written in [line, quote(line)]:
        status, answer = server.get(f"/table/v1/car/polyline6({written}).json?annotations=distance")
        assert (status, answer["distances"]) == (200, [[0, 0], [0, 0]])
        assert answer["sources"][0]["distance"] < 0.2


@pytest.mark.parametrize(
    ("path", "code", "named"),
    [
        ("/route/v1/driving", "InvalidUrl", "COORDINATES"),
        ("/route/v2/driving/AB", "InvalidVersion", "v2"),
        ("/trip/v1/driving/AB", "InvalidService", "trip"),
        ("/route/v1/foot/AB", "InvalidValue", "foot"),
        ("/route/v1/driving/AB;1,x", "InvalidQuery", "1,x"),
        ("/route/v1/driving/AB;1,91", "InvalidValue", "91"),
        ("/route/v1/driving/AB.flatbuffers", "InvalidQuery", "flatbuffers"),
        ("/route/v1/driving/AB?exclude=toll", "InvalidQuery", "exclude"),
        ("/route/v1/driving/AB?approaches=curb;", "InvalidQuery", "curb"),
        ("/route/v1/driving/AB?annotations=nodes", "InvalidQuery", "nodes"),
        ("/route/v1/driving/AB?radiuses=5", "InvalidOptions", "radiuses"),
        ("/route/v1/driving/AB?depart=soon", "InvalidValue", "soon"),
        ("/table/v1/driving/AB?sources=2", "InvalidOptions", "sources"),
        ("/table/v1/driving/AB;0,0?radiuses=;;35000", "NoSegment", "segment for coordinate 2"),
        ("/nearest/v1/driving/AB", "InvalidOptions", "coordinates"),
        ("/match/v1/driving/0,0;0,0.001", "NoMatch", "route"),
        ("/match/v1/driving/AB?timestamps=5;4", "InvalidValue", "timestamps"),
        pytest.param("/route/v1/driving/AB" + ";0,0" * 499, "TooBig", "500", id="long"),
    ],
)
def test_refusals_have_a_code_and_name_their_cause(server, places, path, code, named):
    status, answer = server.get(path.replace("AB", "{},{};{},{}".format(*places[0], *places[1])))
    assert (status, answer["code"]) == (400, code) and named in answer["message"], answer


def test_a_token_guards_these_too(onward, town_model, places):
    with Server(onward, town_model, env={"ONWARD_TOKEN": "a-long-enough-secret"}) as guarded:
        with pytest.raises(RouterApiError) as refusal:
            OSRM(base_url=guarded.url).directions(places[:2])
        assert refusal.value.status == 401 and json.loads(refusal.value.message)["code"] == "Refused"
        client = OSRM(base_url=guarded.url, headers={"Authorization": "Bearer a-long-enough-secret"})
        assert client.directions(places[:2]).distance > 0
