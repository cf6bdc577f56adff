import csv
import email.utils
import http.client
import json
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import Server, post, response_on, wait_until

SESSION = ["tent-nordic", "mat-nordic"]
REQUEST = {"items": SESSION, "k": 5}


def ids(answer):
    return [item["id"] for item in answer["items"]]


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def fixes_of(town, trip):
    fixes = (row for row in rows(town / "gps.csv") if row["trip_id"] == trip)
    return [{key: float(fix[key]) for key in ("lon", "lat", "time")} for fix in fixes]


@pytest.mark.parametrize(
    ("fields", "options"),
    [
        ({}, []),
        ({"k": 1000}, ["-k", 1000]),
        ({"exclude_seen": True, "block": ["stove-nordic"]}, ["--exclude-seen", "--block", "stove-nordic"]),
        ({"allow": ["lens-eco", "cups-pro"]}, ["--allow", "lens-eco", "--allow", "cups-pro"]),
        ({"categories": ["baking"]}, ["--category", "baking"]),
    ],
)
@pytest.mark.parametrize("session", [[*SESSION, "007"], ["007"]])
def test_recommends_as_the_command_does(onward, server, shop_model, session, fields, options):
    expected = onward.json("sessions", "recommend", shop_model, *session, *options)
    assert server.ask("recommend", {"items": session, **fields}) == expected


@pytest.mark.parametrize("field", ["allow", "categories"])
def test_an_empty_list_allows_nothing(server, field):
    assert server.ask("recommend", {"items": SESSION, field: []})["items"] == []
    assert server.ask("similar", {"item": SESSION[0], field: []})["items"] == []


def test_other_queries_answer_as_the_commands_do(onward, server, shop_model, town_model, town_trips):
    trip = max(town_trips.values(), key=len)
    for query, request, command in [
        ("similar", {"item": "tent-eco"}, ["sessions", "similar", shop_model, "tent-eco"]),
        (
            "next",
            {"edges": trip[:3], "to": trip[-1]},
            ["routes", "next", town_model, *trip[:3], "--to", trip[-1]],
        ),
        (
            "plan",
            {"from": trip[0], "to": trip[-1]},
            ["routes", "plan", town_model, "--from", trip[0], "--to", trip[-1]],
        ),
        (
            "destination",
            {"edges": trip[:3], "k": 4},
            ["routes", "destination", town_model, *trip[:3], "-k", 4],
        ),
    ]:
        assert server.ask(query, request) == onward.json(*command)
    plans = server.ask("plan", {"from": trip[0], "to": trip[-1], "k": 20, "shortest": True})
    assert plans["shortest"]["length_m"] <= min(route["length_m"] for route in plans["routes"]) + 0.01


def test_scores_and_matches_as_the_commands_do(onward, server, town, town_model, town_trips, tmp_path):
    onward.run("routes", "score", town_model, town / "test.csv", "-o", tmp_path / "scores.csv")
    results = server.ask("score/batch", {"requests": [{"edges": trip} for trip in town_trips.values()]})[
        "results"
    ]
    for result, row in zip(results, rows(tmp_path / "scores.csv"), strict=True):
        assert result["nll"] == pytest.approx(float(row["nll"]), abs=1e-3)
        assert result["flagged"] == (result["score"] > 1) == (row["flagged"] == "1")

    onward.run(
        "routes", "match", "--network", town / "network", town / "gps.csv", "-o", tmp_path / "trips.csv"
    )
    row = rows(tmp_path / "trips.csv")[0]
    fixes = fixes_of(town, row["trip_id"])
    assert server.ask("match", {"fixes": fixes[::-1]})["pieces"][0]["edges"] == row["edges"].split()
    assert "off the map" in server.ask("match", {"fixes": [fix | {"lat": 1} for fix in fixes]}, 404)
    swapped = [fix | {"lon": fix["lat"], "lat": fix["lon"]} for fix in fixes]
    assert "swapped" in server.ask("match", {"fixes": swapped}, 400)


def test_explains_and_searches(server):
    a, b = SESSION
    explained = server.ask("explain", {"items": [a, b, "?", a, b, b]})
    assert [click["id"] for click in explained["clicks"]] == [a, b, a, b, b]
    assert sorted(explained["edges"]) == sorted([[a, b], [b, a], [b, b]])
    assert explained["unknown"] == ["?"]
    assert ids(server.ask("search", {"text": "BAG  nordic camp"})) == ["sleeping-bag-nordic"]


def test_a_batch_keeps_order_and_errors_apart(server):
    requests = [{"items": SESSION[: i % 3], "k": i + 1} for i in range(100)]
    requests[70] = {"items": [], "categories": ["boats"]}
    results = server.ask("recommend/batch", {"requests": requests})["results"]
    assert results.pop(70) == {
        "error": "no item has the category 'boats'",
        "kind": "not_found",
        "option": "categories",
    }
    del requests[70]
    assert [len(result["items"]) for result in results] == [request["k"] for request in requests]
    assert ids(results[2]) == ids(server.ask("recommend", requests[2]))


def test_one_bad_entry_of_a_batch_fails_alone(server):
    bad = [{"items": 1}, {"items": [], "k": 0}, {"itmes": []}, None, {"items": [], "model": "other"}]
    *errors, last = server.ask("recommend/batch", {"requests": [*bad, REQUEST]})["results"]
    assert errors == [server.exchange(post("recommend", request))[1] for request in bad]
    assert last == server.ask("recommend", REQUEST)


def test_null_is_a_field_that_is_left_out(server):
    nothing = dict.fromkeys(["k", "exclude_seen", "allow", "block", "categories", "model"])
    assert server.ask("recommend", {"items": SESSION} | nothing) == server.ask(
        "recommend", {"items": SESSION}
    )
    assert "needs the field 'items'" in server.ask("recommend", {"items": None}, 400)


@pytest.mark.parametrize("query", ["sample", "sample/batch"])
def test_long_work_lets_others_pass_and_ends_when_its_client_has_gone(onward, town_model, town_trips, query):
    trip = next(iter(town_trips.values()))
    request = {"count": 256_000} if query == "sample" else {"requests": [{"count": 1000}] * 256}
    with Server(onward, town_model, "--threads", 1) as server:
        with server.connect(post(query, request)):
            wait_until(lambda: server.metric("onward_queries_total") > 0)
            server.ask("next", {"edges": trip[:2]})
            server.ask("plan", {"from": trip[0], "to": trip[-1]})
            if query == "sample/batch":
                server.ask(query, {"requests": [{"count": 1}]})
        wait_until(
            lambda: server.metric(f'onward_request_seconds_count{{path="/v1/{query}"}}') > ("batch" in query)
        )
        assert server.metric(f'onward_requests_total{{path="/v1/{query}",status="499"}}') == 1


def test_requests_that_wait_together_share_a_pass(onward, shop_model):
    requests = [{"items": SESSION[: i % 3], "k": 1 + i % 7, "exclude_seen": i % 2 == 0} for i in range(40)]
    with Server(onward, shop_model, "--threads", 1) as server:
        expected = [ids(server.ask("recommend", request)) for request in requests]
        connections = [server.connect(b"GET /healthz HTTP/1.1\r\n\r\n") for _ in requests]
        assert all(response_on(connection)[0] == 200 for connection in connections)
        server.process.send_signal(signal.SIGSTOP)
        for connection, request in zip(connections, requests, strict=True):
            connection.sendall(post("recommend", request))
        server.process.send_signal(signal.SIGCONT)
        assert [ids(response_on(connection)[1]) for connection in connections] == expected
        assert server.metric("onward_queries_total") == 80
        assert server.metric("onward_batches_total") <= 43
        assert server.metric('onward_request_seconds_bucket{path="/v1/recommend",le="+Inf"}') == 80


CHUNKED = b"POST /v1/recommend HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
REFUSALS = [
    (post("recommend", b'{"items": ['), 400, "not JSON"),
    (post("recommend", b'{"items": ["\xff"]}'), 400, "UTF-8"),
    (post("recommend", b"[" * 100_000 + b"]" * 100_000), 400, "8 levels"),
    (post("recommend", b'{"items": [], "k": 1, "k": 2}'), 400, "'k' twice"),
    (post("recommend", {}), 400, "needs the field 'items'"),
    (post("recommend", {"items": ["a", 7]}), 400, "items[1] must be text"),
    (post("recommend", {"items": [], "k": 0}), 400, "k must be from 1 to"),
    (post("recommend", {"items": [], "k": 1.5}), 400, "whole number"),
    (post("recommend", {"items": [], "blok": []}), 400, 'unknown field "blok"'),
    (post("next", {"edges": ["a"] * 100_001}), 400, "100000 entries"),
    (post("match", {"fixes": [{"lon": 0, "lat": 0}, {"lon": 0, "lat": 91}]}), 400, "fixes[1]: lat must be"),
    (post("sample", {"count": 256_001}), 400, "may list 256000"),
    (post("recommend/batch", {"requests": [REQUEST] * 257}), 400, "256 entries"),
    (post("recommend/batch", [REQUEST]), 400, "a batch has the form"),
    (post("recommend", {"items": [], "model": "../shop.onward"}), 404, "choose from: shop"),
    (post("similar", {"item": "nothing"}), 404, "no item 'nothing'"),
    (post("next", {"edges": ["nowhere"]}), 404, "no edge 'nowhere'"),
    (post("recommend", b" " * (2**23 + 1)), 413, "8388608 bytes"),
    (CHUNKED + (b"10000\r\n" + b" " * 2**16 + b"\r\n") * 129, 413, "8388608 bytes"),
    (CHUNKED + b"0\r\nTrailer: " + b"x" * 200_000, 431, "131072 bytes"),
    (post("recommend", REQUEST, f"Cookie: {'x' * 140_000}\r\n"), 431, "131072 bytes"),
    (post("recommend", REQUEST, f"Cookie: {'x' * 70_000}\r\n"), 431, "64 KiB"),
    (post("recommend", REQUEST, "Host: shop.example\r\n"), 403, "shop.example"),
    (b"GET http://shop.example/metrics HTTP/1.1\r\nHost: localhost\r\n\r\n", 403, "shop.example"),
    (b"GET http://localhost:1@shop.example/metrics HTTP/1.1\r\n\r\n", 400, "no user"),
    (b"GET /metrics HTTP/1.1\r\nHost: localhost\r\nHost: shop.example\r\n\r\n", 400, "one host"),
    (b"GET /web/../shop.onward HTTP/1.1\r\n\r\n", 404, "no endpoint"),
    (b"GET /v1/recommend HTTP/1.1\r\n\r\n", 405, "POST"),
    (b"\x16\x03\x01 hello\r\n\r\n", 400, "not valid HTTP"),
]


@pytest.mark.parametrize(("message", "status", "cause"), REFUSALS, ids=[case[2] for case in REFUSALS])
def test_a_refusal_names_its_cause(server, message, status, cause):
    got, answer = server.exchange(message)
    assert got == status
    assert cause in answer["error"]


def test_speaks_the_rest_of_http(server):
    expected, body = (200, server.ask("recommend", REQUEST)), json.dumps(REQUEST).encode()
    assert server.exchange(CHUNKED + b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)) == expected
    with server.connect(post("recommend", body, "Expect: 100-continue\r\n").removesuffix(body)) as connection:
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(body)
        assert response_on(connection) == expected
    with server.connect(b"HEAD /healthz HTTP/1.1\r\n\r\nGET /healthz?x HTTP/1.0\r\n\r\n") as connection:
        both = connection.makefile("rb").read()
        assert (both.count(b" 200 OK"), both.count(b'{"status":"ok"}')) == (2, 1)


def test_a_target_may_be_a_whole_url(server):
    for target, path in [("http://localhost:1/v1/models?x=/y", "/v1/models"), ("HTTPS://localhost", "/")]:
        assert server.get(target, "Host: shop.example\r\n") == server.get(path)


@pytest.mark.parametrize("message", [post("recommend", REQUEST), b"GET /none HTTP/1.1\r\n\r\n", b"?\r\n\r\n"])
def test_every_response_has_a_date(server, message):
    with server.connect(message) as connection:
        response = http.client.HTTPResponse(connection)
        response.begin()
    sent = email.utils.parsedate_to_datetime(response.headers["Date"])
    assert email.utils.format_datetime(sent, usegmt=True) == response.headers["Date"]
    assert sent.timestamp() == pytest.approx(time.time(), abs=600)


def test_an_idle_connection_lasts_for_the_keep_alive_time(onward, shop_model):
    with Server(onward, shop_model, "--keep-alive", 0.2) as server, server.connect() as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
        assert response_on(connection)[0] == 200
        assert connection.recv(1) == b""


def test_a_client_that_has_only_finished_sending_gets_its_answer(server, town_trips):
    trip = max(town_trips.values(), key=len)
    requests = [{"from": trip[0], "to": trip[-1], "k": 20}] * 256
    with server.connect(post("plan/batch", {"requests": requests})) as connection:
        connection.shutdown(socket.SHUT_WR)
        status, answer = response_on(connection)
    assert (status, len(answer["results"])) == (200, 256)


def test_a_filter_may_list_100_000_ids(server):
    allow = [f"{i:036}" for i in range(99_999)] + ["mat-eco"]
    assert ids(server.ask("recommend", REQUEST | {"allow": allow, "block": allow[:-1]})) == ["mat-eco"]


def test_slow_and_surplus_clients_are_turned_away(onward, shop_model):
    with Server(onward, shop_model, "--timeout", 0.3) as server:
        for start in (b"POST /v1/reco", post("recommend", REQUEST)[:-1]):
            assert server.exchange(start)[0] == 408
        with server.connect() as silent:
            assert silent.recv(1) == b""
    with Server(onward, shop_model, "--max-connections", 2) as server:
        with server.connect(), server.connect():
            assert "limit of 2 connections" in server.ask("recommend", REQUEST, 503)
        wait_until(lambda: server.get("/healthz")[0] == 200)


def test_a_token_guards_all_but_the_page_and_health(onward, shop_model, tmp_path):
    (tmp_path / "token").write_text("sesame\r\n")
    with Server(onward, shop_model, "--token-file", tmp_path / "token") as server:
        for given in ("", "Bearer", "Bearer sesam", "Bearer sesamesesame", "Basic sesame"):
            assert server.exchange(post("recommend", REQUEST, f"Authorization: {given}\r\n"))[0] == 401
        headers = "Authorization: bearer sesame\r\nHost: shop.example\r\n"
        assert server.exchange(post("recommend", REQUEST, headers))[0] == 200
        assert [server.get(path)[0] for path in ("/", "/healthz", "/metrics", "/v1/models")] == [
            200,
            200,
            401,
            401,
        ]
    assert "must hold a token" in onward.refusal("serve", shop_model, "--port", 0, env={"ONWARD_TOKEN": ""})


def test_chooses_among_models(onward, server, shop_model, tmp_path):
    other = shutil.copy(shop_model, tmp_path / 'b "2".onward')
    with Server(onward, shop_model, other) as both:
        assert 'shop, b "2"' in both.ask("recommend", REQUEST, 400)
        assert len(both.ask("recommend", REQUEST | {"model": 'b "2"'})["items"]) == 5
        assert "no model of routes" in both.ask("next", {"edges": ["1"]}, 404)
        assert both.metric(r'onward_model_version{model="b \"2\"",kind="sessions"}') == 1
    assert "second model named 'shop'" in onward.refusal("serve", shop_model, shop_model, "--port", 0)
    assert "cannot listen" in onward.refusal("serve", shop_model, "--port", server.port)


def test_swaps_models_under_load_and_refuses_broken_ones(onward, shop_model, town_model, tmp_path):
    live, other = shutil.copy(shop_model, tmp_path / "live.onward"), tmp_path / "other.onward"
    (tmp_path / "log.txt").write_text("a b c\n" * 50)
    onward.run("sessions", "train", tmp_path / "log.txt", "-o", other, "--epochs", 1)
    done = threading.Event()
    with Server(onward, live) as server, ThreadPoolExecutor() as pool:

        def keep_asking():
            while not done.wait(0.002):
                server.ask("recommend", REQUEST)

        def replace(contents, version, refusals):
            live.write_bytes(contents)
            labels = '{model="live",kind="sessions"}'
            wait_until(lambda: server.metric("onward_model_version" + labels) == version)
            wait_until(lambda: server.metric("onward_model_refusals_total" + labels) >= refusals)
            return server.get("/v1/models")[1]["models"][0]["stale"], server.ask("recommend", REQUEST)[
                "unknown"
            ]

        clients = [pool.submit(keep_asking) for _ in range(2)]
        try:
            assert replace(shop_model.read_bytes()[:-9], 1, 1) == (True, [])
            assert replace(town_model.read_bytes(), 1, 2) == (True, [])
            assert replace(other.read_bytes(), 2, 2) == (False, SESSION)
        finally:
            done.set()
        for client in clients:
            client.result()


def test_sigterm_finishes_the_requests_under_way(onward, shop_model):
    message = post("recommend/batch", {"requests": [REQUEST] * 200})
    with Server(onward, shop_model) as server, server.connect(message[:-5]) as busy, server.connect() as idle:
        server.process.terminate()
        assert idle.recv(1) == b""
        busy.sendall(message[-5:])
        status, answer = response_on(busy)
        assert (status, len(answer["results"])) == (200, 200)
        assert server.process.wait(timeout=60) == 0


@pytest.mark.parametrize("real_ids", [False, True])
def test_requests_generated_from_the_document_get_what_it_promises(
    server, town, town_trips, tmp_path, real_ids
):
    document = server.get("/openapi.json")[1]
    options = ["--mode", "all", "--phases", "fuzzing"]
    requests = {
        name.removesuffix("_request"): schema["properties"]
        for name, schema in document["components"]["schemas"].items()
        if name.endswith("_request")
    }
    if real_ids:  # Random ids are all unknown, and would leave most answers unchecked.
        name, trip = max(town_trips.items(), key=lambda pair: len(pair[1]))
        real = {
            "items": [SESSION],
            "item": SESSION,
            "event_types": [None, ["view"] * len(SESSION)],
            "event_times": [None, ["2024-01-15T08:30"] * len(SESSION)],
            "from": trip,
            "to": trip,
            "edges": [trip[:2], trip[:5], trip],
            "fixes": [fixes_of(town, name)],
            "count": [1, 5],
            "model": [None],
            "depart": [None, "now", "2024-01-15T08:30"],
            "via": [None, trip[1:3]],
            "close_edges": [None, trip[2:3]],
            "close_ways": [None],
            "close_areas": [None],
            "route": [None, trip],
        }
        own = {"matrix": {"from": [trip[:3]], "to": [None, trip]}}
        for query, fields in requests.items():
            values = real | own.get(query, {})
            fields |= {field: {"enum": values[field]} for field in fields.keys() & values.keys()}
        del requests["score"]["fixes"]  # It takes either these or edges.
        document["components"]["schemas"]["score_request"]["required"] = ["edges"]
        options[1] = "positive"
    else:
        # A schema cannot say which texts are places, a batch answers whatever its entries are, and a sample
        # of any size takes long.
        options += ["--exclude-checks", "positive_data_acceptance", "--exclude-path", "/v1/sample"]
        for path, methods in document["paths"].items():
            if path.endswith("/batch"):
                body = methods["post"]["requestBody"]["content"]["application/json"]["schema"]
                body["properties"]["requests"]["items"] = {}
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    options += ["--url", server.url, "--checks", "all", "--max-examples", "10", "--seed", "1"]
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        "openapi.json",
        "--suppress-health-check",
        "all",
        *options,
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"Tested: {len(document['paths']) - (not real_ids)}" in done.stdout


def test_a_model_with_no_map_takes_gps_as_cells(onward, town, town_trips, tmp_path):
    onward.run("routes", "train", "--grid", 150, town / "gps.csv", "-o", tmp_path / "m.onward", "--epochs", 1)
    fixes = fixes_of(town, max(town_trips, key=lambda name: len(town_trips[name])))
    with Server(onward, tmp_path / "m.onward") as server:
        (piece,) = server.ask("match", {"fixes": fixes})["pieces"]
        assert server.ask("score", {"edges": piece["edges"]})["length_m"] == piece["length_m"]
