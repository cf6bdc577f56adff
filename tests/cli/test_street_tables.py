"""Edge tables as GIS tools write them."""

import csv

import pytest
from city import write_table

PLACES = {"a": (10, 50), "b": (10.002, 50), "c": (10.002, 50.002), "d": (10, 50.002)}


def line(source, target):
    return "LINESTRING ({} {}, {} {})".format(*PLACES[source], *PLACES[target])


@pytest.fixture
def links(onward, tmp_path):
    def read(header, rows):
        table = write_table(tmp_path / "streets.csv", header, rows)
        onward.run("routes", "network", table, "-o", tmp_path / "net")
        edges = list(csv.DictReader((tmp_path / "net/edges.csv").open()))
        assert all(edge["geometry"] == line(edge["from_node"], edge["to_node"]) for edge in edges)
        return " ".join(sorted(edge["from_node"] + edge["to_node"] for edge in edges))

    return read


@pytest.mark.parametrize(
    ("columns", "both", "forward", "backward"),
    [
        (["oneway"], ["no"], ["yes"], ["-1"]),
        (["One Way"], [""], ["1.0"], ["-1.0"]),
        (["oneway"], ["B"], ["F"], ["T"]),
        (["oneway"], ["f"], ["t"], ["reversed"]),
        (["directed"], ["FALSE"], ["TRUE"], ["-1"]),
        (["cost", "reverse_cost"], [5, 5], [5, -1], [-1, 5]),
        (
            ["cost", "reverse_cost", "one_way", "oneway"],
            [0, 0, 2, "NO"],
            [1, 1e6, 1, "YES"],
            [-1, 1, -1, "?"],
        ),
    ],
)
def test_a_street_that_is_listed_once_gets_its_directions(links, columns, both, forward, backward):
    rows = [(*ends, line(*ends), *flow) for ends, flow in (("ab", both), ("bc", forward), ("cd", backward))]
    assert links(["source", "target", "geom", *columns], rows) == "ab ba bc dc"


@pytest.mark.parametrize(("column", "yes", "no"), [("bidirectional", 1, 0), ("Two Way", "TRUE", "FALSE")])
def test_a_column_may_name_the_two_way_streets(links, column, yes, no):
    rows = [("a", "b", line("a", "b"), yes), ("b", "c", line("b", "c"), no)]
    assert links(["source", "target", "geom", column], rows) == "ab ba bc"


def test_a_street_that_is_listed_both_ways_is_not_doubled(links):
    rows = [(*ends, line(*ends), ends == "bc") for ends in ("ab", "ba", "bc", "cd", "dc")]
    assert links(["u", "v", "geometry", "oneway"], rows) == "ab ba bc cd dc"


def test_an_undirected_osmnx_table_keeps_the_direction_of_one_way_streets(links):
    rows = [("a", "b", False, "b", "a", line("b", "a")), ("b", "c", True, "c", "b", line("c", "b"))]
    assert links(["u", "v", "oneway", "from", "to", "geometry"], rows) == "ab ba cb"


def test_an_unknown_direction_is_refused(onward, tmp_path):
    table = write_table(tmp_path / "streets.csv", ["u", "v", "oneway"], [("a", "b", "north")])
    assert '"north" is not a direction' in onward.refusal("routes", "network", table, "-o", tmp_path / "net")


@pytest.mark.parametrize(
    "flip",
    # Streets that alternate, as in Manhattan, nearly all lie on a circuit.
    [lambda a, b: (7 * a[0] + 3 * a[1]) % 10 == 0, lambda a, b: a[a[1] == b[1]] % 2 == (a[1] == b[1])],
)
def test_streets_listed_once_with_no_direction_are_refused(onward, tmp_path, flip):
    ends = [((x, y), (x + dx, y + 1 - dx)) for dx in (0, 1) for x in range(12 - dx) for y in range(11 + dx)]
    ends = [pair[::-1] if flip(*pair) else pair for pair in ends]
    rows = [
        (f"{a}_{b}", f"{c}_{d}", f"LINESTRING ({a / 1000} {b / 1000}, {c / 1000} {d / 1000})")
        for (a, b), (c, d) in ends
    ]
    command = "routes", "network", tmp_path / "streets.csv", "-o", tmp_path / "net"
    write_table(command[2], ["source", "target", "wkt"], rows)
    assert "listed once" in onward.refusal(*command)
    write_table(command[2], ["source", "target"], [row[:2] for row in rows])
    assert onward.json(*command)["edges"] == len(rows)
    write_table(command[2], ["source", "target", "wkt", "oneway"], [(*row, "yes") for row in rows])
    onward.run(*command)
    assert onward.json("routes", "network", tmp_path / "net", "-o", tmp_path / "copy")["edges"] == len(rows)


@pytest.fixture
def command(tmp_path):
    (tmp_path / "in").mkdir()
    write_table(tmp_path / "in/nodes.csv", ["node_id", "lon", "lat"], [(n, *at) for n, at in PLACES.items()])
    write_table(tmp_path / "in/edges.csv", ["edge_id", "from_node", "to_node"], ["1ab", "2bc"])
    return "routes", "network", tmp_path / "in", "-o", tmp_path / "net"


@pytest.mark.parametrize(("length", "cause"), [(469, "probably in feet"), (0.143, "not in metres")])
def test_length_m_in_another_unit_is_refused(onward, command, length, cause):
    write_table(command[2] / "edges.csv", ["from_node", "to_node", "length_m"], [("a", "b", length)])
    assert cause in onward.refusal(*command)


def test_nodes_with_only_a_header_are_refused(onward, command):
    (command[2] / "nodes.csv").write_text("node_id,lon,lat\n")
    assert "lists no nodes" in onward.refusal(*command)


@pytest.mark.parametrize(
    ("name", "turns"),
    [("{}.csv.bak", 0), ("{}.csv~", 0), ("._{}.csv", 0), ("{}.csv.1", 0), ("{}.txt.orig", 0), ("{}.CSV", 1)],
)
def test_a_backup_is_not_the_table(onward, command, name, turns):
    write_table(command[2] / name.format("forbidden_turns"), ["from_edge", "to_edge"], [(1, 2)])
    assert onward.json(*command)["forbidden_turns"] == turns
