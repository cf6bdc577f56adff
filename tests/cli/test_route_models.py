import csv
import json
import math

import city
import pytest
from safetensors.numpy import load_file

QUICK = ["--epochs", 4, "--dim", 16, "--batch", 16]


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def town(tmp_path_factory, onward):
    folder = tmp_path_factory.mktemp("town")
    city.generate(folder, size=8, trip_count=1500)
    train(onward, folder, folder / "town.onward")
    return folder


def train(onward, folder, model, *options, trips="train.csv", quick=QUICK):
    return onward.json(
        "routes", "train", "--network", folder / "network", folder / trips, "-o", model, *quick, *options
    )


def first_trip(town):
    return max((row["edges"].split() for row in rows(town / "test.csv")[:10]), key=len)


def test_the_default_recipe_beats_every_baseline(onward, town):
    figures = onward.json(
        "routes", "evaluate", town / "town.onward", town / "test.csv", "--baselines", town / "train.csv"
    )
    baselines = figures["baselines"]
    assert (figures["trips"], figures["fallback"]) == (150, 0)
    assert figures["nll_per_trip"] < baselines["trigram"]["nll_per_trip"] / 2
    assert figures["route_f1"] > max(baselines[name]["route_f1"] for name in ("markov_path", "shortest_path"))
    assert figures["destination_error_m"]["70%"] < figures["destination_error_m"]["30%"]
    table = onward.run("routes", "evaluate", town / "town.onward", town / "test.csv").stdout
    assert f"{100 * figures['route_f1']:.2f}" in table


@pytest.mark.parametrize(
    "options",
    [
        ["--recipe", "paper", "--learning-rate", 0.01],
        ["--recipe", "paper", "--learning-rate", 0.01, "--model", "lpirnn", "--set", "layers=2"],
        ["--recipe", "paper", "--learning-rate", 0.01, "--destination", "coordinates"],
        ["--no-destination"],
    ],
)
def test_each_variant_learns_and_arrives(onward, town, tmp_path, options):
    history = train(onward, town, tmp_path / "m", *options)["history"]
    assert history[-1]["loss"] < 0.95 * history[0]["loss"]
    # Every plan arrives, if only by the fallback. These did so by the model's own search.
    figures = onward.json("routes", "evaluate", tmp_path / "m", town / "test.csv")
    assert figures["fallback"] < 0.05 and figures["arrived"] == 1


def test_a_seed_gives_one_model(onward, town, tmp_path):
    train(onward, town, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (town / "town.onward").read_bytes()


def test_next_edges_with_and_without_a_destination(onward, town):
    trip = first_trip(town)
    answers = [
        onward.json("routes", "next", town / "town.onward", *trip[:-1], *to)["edges"]
        for to in ([], ["--to", trip[-1]])
    ]
    for edges in answers:
        shares = [edge["probability"] for edge in edges]
        assert shares == sorted(shares, reverse=True) and sum(shares) == pytest.approx(1)
    assert answers[1][0]["id"] == trip[-1]
    assert answers[1][0]["probability"] > answers[0][0]["probability"]
    assert "no legal turn" in onward.refusal("routes", "next", town / "town.onward", trip[0], trip[3])
    assert "no edge 'x'" in onward.refusal("routes", "next", town / "town.onward", "x")


def test_destinations_are_a_distribution(onward, town):
    found = onward.json("routes", "destination", town / "town.onward", *first_trip(town)[:3], "-k", 1000)
    assert sum(place["probability"] for place in found["destinations"]) == pytest.approx(1, abs=1e-4)
    assert found["central"]["id"] in {place["id"] for place in found["destinations"]}


def test_plans_between_coordinates(onward, town, tmp_path):
    plan = ["routes", "plan", town / "town.onward", "--from", "-8.65,41.14", "--to"]
    routes = onward.json(*plan, "-8.641, 41.147", "-o", tmp_path / "plan.geojson")["routes"]
    assert [route["rank"] for route in routes] == [1, 2, 3]
    line = json.loads((tmp_path / "plan.geojson").read_text())["features"][0]["geometry"]["coordinates"]
    assert math.dist(line[0], (-8.65, 41.14)) < 0.003 and math.dist(line[-1], (-8.641, 41.147)) < 0.003
    assert "swapped" in onward.refusal(*plan, "41.147,-8.641")
    assert "no road" in onward.refusal(*plan, "2,48")


def test_plans_for_a_file(onward, town, tmp_path):
    onward.run("routes", "plan", town / "town.onward", "--input", town / "test.csv", "-o", tmp_path / "p.csv")
    for planned, driven in zip(rows(tmp_path / "p.csv"), rows(town / "test.csv"), strict=True):
        a, b = planned["edges"].split(), driven["edges"].split()
        assert (planned["trip_id"], a[0], a[-1]) == (driven["trip_id"], b[0], b[-1])
    assert "input" in onward.refusal(
        "routes", "plan", town / "town.onward", "--input", town / "test.csv", "-o", town / "town.onward"
    )


def test_a_trace_off_the_map_still_gets_its_row(onward, town, tmp_path):
    header, *fixes = (town / "gps.csv").read_text().splitlines()[:20]
    (tmp_path / "gps.csv").write_text("\n".join([header, "lost,2,48,0", "lost,2.01,48,60", *fixes]))
    plan = ["routes", "plan", town / "town.onward", "--input", tmp_path / "gps.csv"]
    onward.run(*plan, "-o", tmp_path / "p.csv")
    lost, found = rows(tmp_path / "p.csv")[:2]
    assert (lost["trip_id"], lost["reason"], found["reason"]) == ("lost", "no road near the start", "")


def test_samples_follow_their_seed_on_any_number_of_threads(onward, town, tmp_path):
    def sample(*options):
        onward.run("routes", "sample", town / "town.onward", "-o", tmp_path / "s.csv", *options)
        return [row["edges"].split() for row in rows(tmp_path / "s.csv")]

    assert sample("--threads", 1) == sample("--threads", 2) != sample("--seed", 2)
    assert [trip[-1] for trip in sample("-n", 5, "--to", "7")] == ["7"] * 5


def test_scores_flag_a_long_way_round_and_take_raw_gps(onward, town, tmp_path):
    trip = first_trip(town)

    def plan(a, b):
        return onward.json("routes", "plan", town / "town.onward", "--from", a, "--to", b)["routes"][0][
            "edges"
        ]

    detour = max((plan(trip[0], via) + plan(via, trip[-1])[1:] for via in ("0", "60", "150")), key=len)
    (tmp_path / "t.csv").write_text(
        f"trip_id,edges\nusual,{' '.join(plan(trip[0], trip[-1]))}\nodd,{' '.join(detour)}\n"
    )
    score = ["routes", "score", town / "town.onward", "-o", tmp_path / "s.csv"]
    onward.run(*score, tmp_path / "t.csv", "--detours", tmp_path / "d.csv")
    usual, odd = rows(tmp_path / "s.csv")
    assert (usual["flagged"], odd["flagged"]) == ("0", "1")
    assert sum(float(row["extra_m"]) for row in rows(tmp_path / "d.csv")) == pytest.approx(
        float(odd["extra_m"])
    )
    assert onward.json(*score, town / "gps.csv")["trips"] >= 145


def test_a_bare_graph_with_a_loop_twins_a_dead_end_and_a_long_trip(onward, tmp_path):
    (tmp_path / "network").mkdir()
    edges = "edge_id,from_node,to_node\nab,a,b\n007,b,c\n7,b,c\nloop,c,c\nca,c,a\nend,c,d\nfar,x,y\n"
    (tmp_path / "network" / "edges.csv").write_text(edges)
    trips = ["ab 007 end"] * 30 + ["ab 7 loop ca " * 1250, "ab"]
    (tmp_path / "train.csv").write_text(
        "trip_id,edges\n" + "".join(f"{i},{t}\n" for i, t in enumerate(trips))
    )
    model = tmp_path / "m"
    assert train(onward, tmp_path, model, "--set", "validation_share=0")["trips"] == 31
    assert (
        onward.json("routes", "plan", model, "--from", "ab", "--to", "end")["routes"][0]["edges"][-1] == "end"
    )
    assert {edge["id"] for edge in onward.json("routes", "next", model, "ab")["edges"]} == {"007", "7"}
    assert onward.json("routes", "next", model, "end")["edges"] == []
    assert math.isfinite(onward.json("routes", "evaluate", model, tmp_path / "train.csv")["nll_per_trip"])
    assert "cannot be reached" in onward.refusal("routes", "plan", model, "--from", "ab", "--to", "far")
    assert "no coordinates" in onward.refusal("routes", "plan", model, "--from", "1,2", "--to", "ab")
    (tmp_path / "pairs.csv").write_text("trip_id,edges\nno,ab far\nyes,ab end\na,x ab\nb,ab x\nc,\n")
    summary = onward.json(
        "routes", "plan", model, "--input", tmp_path / "pairs.csv", "-o", tmp_path / "p.csv"
    )
    assert (summary["routes"], summary["unreachable"], summary["unknown_ends"]) == (1, 1, 3)
    assert [(row["trip_id"], bool(row["edges"]), row["reason"]) for row in rows(tmp_path / "p.csv")] == [
        ("no", False, "no legal path"),
        ("yes", True, ""),
        ("a", False, "unknown first edge"),
        ("b", False, "unknown last edge"),
        ("c", False, "no edges"),
    ]

    def destinations(edge):
        return {zone["id"] for zone in onward.json("routes", "destination", model, edge)["destinations"]}

    assert (destinations("ab"), destinations("end"), destinations("far")) == ({"end", "ca"}, {"end"}, set())
    assert "no legal path" in onward.refusal(
        "routes", "sample", model, "--to", "far", "-o", tmp_path / "s.csv"
    )


def test_raw_gps_on_a_map_and_on_grid_cells(onward, town, tmp_path):
    assert train(onward, town, tmp_path / "m", trips="gps.csv")["trips"] >= 145
    onward.run("routes", "train", "--grid", 150, town / "gps.csv", "-o", tmp_path / "g", *QUICK)
    figures = onward.json(
        "routes", "evaluate", tmp_path / "g", town / "gps.csv", "--baselines", town / "gps.csv"
    )
    assert figures["fallback"] < 0.05
    assert figures["nll_per_trip"] < figures["baselines"]["bigram"]["nll_per_trip"]
    onward.run("routes", "sample", tmp_path / "g", "-n", 9, "-o", tmp_path / "s.csv")
    assert (
        onward.json("routes", "score", tmp_path / "g", tmp_path / "s.csv", "-o", tmp_path / "o.csv")["trips"]
        == 9
    )
    assert "--grid" in onward.refusal("routes", "train", town / "gps.csv", "-o", tmp_path / "x")


@pytest.mark.parametrize(
    "text", [",a,edge_id,b,c,note,\n0,0.5,5,-1,2,x,\n1,1,none,1,1,y,\n", "2 3\n5 0.5 -1 2\nnone 1 1 1\n"]
)
def test_embeddings_start_from_a_file(onward, town, tmp_path, text):
    (tmp_path / "vectors").write_text(text)
    options = ["--embeddings", tmp_path / "vectors", "--learning-rate", 0, "--epochs", 1]
    train(onward, town, tmp_path / "m", *options, "--dim", 3, quick=[])
    assert load_file(tmp_path / "m")["edges"][5].tolist() == [0.5, -1, 2]
    command = ["routes", "train", "--network", town / "network", town / "train.csv", "-o", tmp_path / "m"]
    assert "--dim" in onward.refusal(*command, *options)
