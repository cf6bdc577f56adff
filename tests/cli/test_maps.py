"""`routes network` on OpenStreetMap and GraphML."""

import bz2
import csv
import gzip
import random
from pathlib import Path

import pytest


def tags(pairs):
    return "".join('<tag k="{}" v="{}"/>'.format(*pair.split("=", 1)) for pair in pairs.split())


def osm(*parts, tags_of_12=""):
    """Node 23 lies 2 steps east and 3 north."""
    nodes = (
        f'<node id="{n}" lon="{10 + n // 10 / 1000}" lat="{50 + n % 10 / 1000}">'
        f"{tags(tags_of_12 if n == 12 else '')}</node>"
        for n in range(11, 60)
    )
    return '<?xml version="1.0"?>\n<osm version="0.6">\n' + "\n".join([*parts, *nodes]) + "\n</osm>\n"


def way(number, nodes, pairs="highway=residential"):
    refs = "".join(f'<nd ref="{node}"/>' for node in nodes)
    return f'<way id="{number}">{refs}{tags(pairs)}</way>'


def restriction(pairs, source, via_type, via, target):
    members = [("way", source, "from"), (via_type, via, "via"), ("way", target, "to")]
    listed = "".join('<member type="{}" ref="{}" role="{}"/>'.format(*member) for member in members)
    return f'<relation id="1">{listed}{tags("type=restriction " + pairs)}</relation>'


class Imported:
    def __init__(self, onward, folder, content, name="map.osm"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        self.summary = onward.json("routes", "network", folder / name, "-o", folder / "net")
        self.edges = list(csv.DictReader((folder / "net/edges.csv").read_text().splitlines()))
        self.forbidden = {tuple(row) for row in csv.reader((folder / "net/forbidden_turns.csv").open())}
        self.links = [(int(edge["from_node"]), int(edge["to_node"])) for edge in self.edges]

    def allows(self, *nodes):
        """Whether a car that comes along the first stretch can drive through all the nodes."""
        ids = [edge["edge_id"] for edge in self.edges]
        reached = {ids[self.links.index(nodes[:2])]}
        for step in zip(nodes[1:], nodes[2:], strict=False):
            options = [edge for edge, link in zip(ids, self.links, strict=True) if link == step]
            reached = {b for a in reached for b in options if (a, b) not in self.forbidden}
        return bool(reached)


@pytest.fixture
def imported(onward, tmp_path):
    return lambda *args: Imported(onward, tmp_path, *args)


FORWARD, BACKWARD = [(11, 12)], [(12, 11)]


@pytest.mark.parametrize(
    ("pairs", "links"),
    [
        ("highway=primary", FORWARD + BACKWARD),
        ("highway=primary oneway=yes", FORWARD),
        ("highway=primary oneway=-1", BACKWARD),
        ("highway=primary junction=roundabout", FORWARD),
        ("highway=motorway", FORWARD),
        ("highway=motorway oneway=no", FORWARD + BACKWARD),
        ("highway=primary motor_vehicle:forward=no", BACKWARD),
        ("highway=service access=no motorcar=destination", FORWARD + BACKWARD),
        ("highway=residential access=private", []),
        ("highway=primary motor_vehicle=permit", []),
        ("highway=motorway oneway=reversible", []),
        ("highway=primary oneway=alternating", FORWARD + BACKWARD),
        ("highway=primary smoothness=impassable", []),
        ("highway=primary impassable=yes", []),
        ("highway=footway", []),
    ],
)
def test_directions_follow_the_tags(imported, pairs, links):
    assert imported(osm(way(1, [11, 12], pairs), way(2, [41, 42]))).links[:-2] == links


def test_ways_are_cut_at_junctions_and_where_the_extract_ends(imported):
    one_way = "highway=primary oneway=yes name==Main"
    network = imported(osm(way(7, [99, 11, 12, 13, 14, 98, 15, 16], one_way), way(8, [13, 23], one_way)))
    assert network.links == [(11, 13), (13, 14), (15, 16), (13, 23)]
    first = network.edges[0]
    assert (first["way_id"], first["name"]) == ("7", "'=Main")
    assert first["geometry"] == "LINESTRING (10.001 50.001, 10.001 50.002, 10.001 50.003)"
    assert float(first["length_m"]) == pytest.approx(222.4, abs=0.1)
    assert (network.summary["parts"], network.summary["edges_outside_largest_part"]) == (2, 1)


CROSSING = [way(1, [21, 22]), way(2, [22, 12]), way(3, [22, 23]), way(4, [22, 32])]


@pytest.mark.parametrize(
    ("pairs", "exits"),
    [
        ("restriction=no_left_turn", [21, 23, 32]),
        ("restriction=only_left_turn", [12]),
        ("restriction=no_left_turn except=bus;motorcar", [12, 21, 23, 32]),
        ("restriction:hgv=no_left_turn", [12, 21, 23, 32]),
    ],
)
def test_turn_restrictions_bind_only_their_approach(imported, pairs, exits):
    network = imported(osm(*CROSSING, restriction(pairs, 1, "node", 22, 2)))
    assert [node for node in (12, 21, 23, 32) if network.allows(21, 22, node)] == exits
    assert network.allows(32, 22, 12)


@pytest.mark.parametrize("kind", ["no_u_turn", "only_u_turn"])
def test_a_restriction_via_a_way_binds_only_the_whole_manoeuvre(imported, kind):
    beyond = [way(5, [32, 31]), way(6, [32, 42])]
    network = imported(osm(*CROSSING, *beyond, restriction(f"restriction={kind}", 1, "way", 4, 5)))
    only = kind == "only_u_turn"
    assert network.allows(21, 22, 32, 31) == only
    assert network.allows(21, 22, 32, 42) == network.allows(21, 22, 23) == (not only)
    assert network.allows(12, 22, 32, 31) and network.allows(12, 22, 32, 42)


@pytest.mark.parametrize(
    ("kind", "straight_on", "u_turn"),
    [("only_straight_on", True, True), ("only_u_turn", True, True), ("no_u_turn", True, False)],
)
def test_a_restriction_on_a_way_that_runs_through_its_junction(imported, kind, straight_on, u_turn):
    ways = way(1, [21, 22, 23]), way(2, [22, 12])
    network = imported(osm(*ways, restriction(f"restriction={kind}", 1, "node", 22, 1)))
    assert (network.allows(21, 22, 23), network.allows(21, 22, 21)) == (straight_on, u_turn)


@pytest.mark.parametrize(
    ("pairs", "passable"),
    [
        *((f"barrier={kind}", False) for kind in ("bollard", "chain", "wall", "fence", "stile", "debris")),
        *((f"barrier={kind}", True) for kind in ("gate", "lift_gate", "toll_booth", "cattle_grid", "kerb")),
        ("barrier=gate locked=yes", False),
        ("barrier=chain motor_vehicle=yes", True),
        ("barrier=bollard bollard=rising", True),
    ],
)
def test_a_barrier_ends_a_street(imported, pairs, passable):
    network = imported(osm(way(1, [11, 12, 13]), tags_of_12=pairs))
    assert ((11, 13) in network.links or network.allows(11, 12, 13)) == passable


def version(number, element, more=""):
    return element.replace(" id=", f' version="{number}" {more} id=', 1)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("newest", "links"),
    [
        (version(2, way(1, [11, 12], "highway=primary oneway=yes")), FORWARD),
        (version(2, way(1, [11, 12], "highway=footway")), []),
        (version(2, way(1, [11, 12]), 'visible="false"'), []),
    ],
)
def test_the_newest_version_of_a_way_counts(imported, order, newest, links):
    versions = [version(1, way(1, [11, 12])), newest][::order]
    assert imported(osm(*versions, way(2, [41, 42]))).links[:-2] == links


def test_the_newest_version_of_a_node_and_of_a_restriction_counts(imported):
    old, new = (restriction(f"restriction={kind}_left_turn", 1, "node", 22, 2) for kind in ("no", "only"))
    moved = '<node id="21" version="3" lon="10.002" lat="50"/>'
    network = imported(osm(moved, *CROSSING, version(1, old), version(2, new)))
    assert network.allows(21, 22, 12)
    assert network.edges[0]["geometry"].startswith("LINESTRING (10.002 50, ")


def test_ways_may_hold_their_nodes_places(imported):
    refs = '<nd ref="1" lon="10" lat="50"/><nd ref="2" lon="10.001" lat="50"/>'
    network = imported(f'<osm version="0.6"><way id="1">{refs}{tags("highway=primary")}</way></osm>')
    assert network.links == [(1, 2), (2, 1)]


def test_edge_ids_do_not_depend_on_order_or_compression(imported):
    plain = imported(osm(*CROSSING)).edges
    text = osm(*reversed(CROSSING)).encode()
    assert imported(gzip.compress(text), "map.gz").edges == plain
    assert imported(bz2.compress(text[:500]) + bz2.compress(text[500:]), "map.bz2").edges == plain


def stretches(network):
    return {edge["edge_id"]: edge["geometry"] for edge in network.edges}


def test_edge_ids_are_those_that_users_have_saved(imported):
    assert list(stretches(imported(osm(way(7, [11, 12, 13]))))) == ["w7_9c656f3c", "w7_9991cad7"]


def test_an_id_stays_with_its_stretch_whichever_other_ways_are_deleted(imported):
    ways = {10 * x: [10 * x + y for y in range(1, 6)] for x in range(1, 5)}
    ways |= {100 + 10 * x + y: [10 * x + y, 10 * x + y + 10] for x in range(1, 4) for y in (2, 3, 4)}
    ways |= {1: [51, 52, 53, 54, 51], 2: [41, 51], 3: [43, 53]}  # A ring with two arcs between its junctions.
    via_way = restriction("restriction=no_u_turn", 112, "way", 122, 132)

    def without(gone):
        return imported(osm(*(way(n, nodes) for n, nodes in ways.items() if n not in gone), via_way))

    whole = stretches(without([]))
    assert len(whole) > len(set(whole.values()))  # The restriction has made a copy.
    for seed in range(12):
        gone = random.Random(seed).sample(sorted(ways), 1 + seed % 3)
        part = stretches(without(gone))
        for edge, line in part.items():
            assert whole[edge] == line if edge in whole else line not in whole.values()


def test_an_id_outlasts_new_points_and_tags_and_a_reversal(imported):
    before = imported(osm(way(7, [11, 13])))
    after = imported(
        osm(way(7, [13, 12, 11], "highway=primary oneway=yes"), way(8, [12, 22], "highway=path"))
    )
    assert list(stretches(after)) == [before.edges[1]["edge_id"]]


def test_trips_open_on_a_newer_map_where_their_roads_are_unchanged(onward, imported, tmp_path):
    main = [way(1, [11, 12]), way(2, [12, 13]), way(3, [13, 14, 15])]
    old = imported(osm(*main, way(4, [14, 24])))
    ids = " ".join(edge["edge_id"] for edge in old.edges[:8:2])
    (tmp_path / "trips.csv").write_text(f"trip_id,edges,map\na,{ids},{old.summary['map']}\n")
    imported(osm(*main))
    train = "routes", "train", "--network", tmp_path / "net", tmp_path / "trips.csv", "--epochs", 1
    counts = onward.json(*train, "-o", tmp_path / "model")["input"]
    assert (counts["from_other_maps"], counts["unknown_edges"]) == (1, 2)


def test_trips_with_numbered_edges_open_against_their_model(onward, imported, tmp_path):
    old = Path(__file__).parents[1] / "fixtures/format-1/city-cssrnn-tuned.onward"
    edges = next(csv.DictReader(old.with_name("city-cssrnn-tuned-trips.csv").open()))["edges"]
    (tmp_path / "trips.csv").write_text(f"trip_id,edges,map\na,{edges},{onward.json('info', old)['map']}\n")
    train = "routes", "train", tmp_path / "trips.csv", "--epochs", 1, "-o", tmp_path / "model", "--network"
    imported(osm(*CROSSING))
    assert "a model trained on it" in onward.refusal(*train, tmp_path / "map.osm")
    onward.run("routes", "network", old, "-o", tmp_path / "old")
    for roads in old, tmp_path / "old":
        assert onward.json(*train, roads)["trips"] == 1
    assert "grid" in onward.refusal(*train, old.with_name("city-grid.onward"))


@pytest.mark.parametrize(
    "marks", ["action='delete' visible='true'", 'visible="true" action="delete"', 'action="delete"']
)
def test_what_josm_marks_as_deleted_is_left_out(imported, marks):
    ban = restriction("restriction=no_left_turn", 1, "node", 22, 2)
    changed = version(1, CROSSING[2], "action='modify' visible='true'")
    named = way(9, [41, 42], "highway=primary name=action='delete'")
    network = imported(
        osm(*CROSSING[:2], changed, version(1, CROSSING[3], marks), named, version(1, ban, marks))
    )
    assert {edge["way_id"] for edge in network.edges} == {"1", "2", "3", "9"}
    assert network.edges[-1]["name"] == "action='delete'"
    assert network.allows(21, 22, 12)


def test_deleted_ways_are_found_across_the_blocks_of_a_large_file(imported):
    marks = f"visible='true' user='{'x' * 3000}' action='delete'"
    deleted = (version(1, way(number, [11, 12]), marks) for number in range(2, 1500))
    assert imported(osm(way(1, [41, 42]), *deleted)).links == [(41, 42), (42, 41)]


def test_speeds_and_access_last_through_the_folder_and_the_model(onward, imported, tmp_path):
    network = imported(
        osm(
            way(1, [11, 12], "highway=primary maxspeed=50 maxspeed:backward=30mph bus=no"),
            way(2, [12, 13], "highway=primary maxspeed=PT:urban oneway=yes oneway:bus=no"),
        )
    )
    signs = [(round(float(edge["maxspeed"] or 0)), edge["open_to"]) for edge in network.edges]
    assert signs == [(50, "car taxi"), (48, "car taxi"), (0, "")]
    (tmp_path / "trips.csv").write_text(f"trip_id,edges\na,{' '.join(list(stretches(network))[::2])}\n")
    onward.run("routes", "train", "--network", tmp_path / "net", tmp_path / "trips.csv", "-o", tmp_path / "m")
    onward.run("routes", "network", tmp_path / "m", "-o", tmp_path / "again")
    assert (tmp_path / "again/edges.csv").read_text() == (tmp_path / "net/edges.csv").read_text()


def test_a_table_may_close_an_edge_to_cars(imported):
    table = "source,target,oneway,maxspeed,open_to\n1,2,no,30,\n2,3,no,,taxi bus\n"
    assert [(edge["edge_id"], edge["maxspeed"]) for edge in imported(table, "streets.csv").edges] == [
        ("0", "30"),
        ("0_r", "30"),
    ]


@pytest.mark.parametrize(
    ("kind", "links"), [("directed", [(1, 2)] * 2), ("undirected", [(1, 2), (2, 1)] * 2)]
)
def test_graphml(imported, kind, links):
    keys = "".join(f'<key id="{name[0]}" attr.name="{name}"/>' for name in ("x", "y", "osmid", "geometry"))
    network = imported(
        f"""<graphml>{keys}<graph edgedefault="{kind}">
        <node id="1"><data key="x">10</data><data key="y">50</data></node>
        <node id="2"><data key="x">10</data><data key="y">50.001</data></node>
        <edge id="0" source="1" target="2"><data key="o">77</data></edge>
        <edge id="0" source="1" target="2">
          <data key="g">LINESTRING (10 50.001, 10.001 50, 10 50)</data></edge>
        </graph></graphml>"""
    )
    assert network.links == links
    assert network.edges[0]["way_id"] == "77"
    assert network.edges[len(links) // 2]["geometry"] == "LINESTRING (10 50, 10.001 50, 10 50.001)"


def test_undirected_graphml_keeps_one_way_streets(imported):
    keys = "".join(f'<key id="{name}" attr.name="{name}"/>' for name in ("oneway", "from"))
    edge = '<edge source="1" target="2"><data key="oneway">True</data><data key="from">2</data></edge>'
    assert imported(f'<graphml>{keys}<graph edgedefault="undirected">{edge}</graph></graphml>').links == [
        (2, 1)
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (osm(*CROSSING)[:-20], "cannot be read as OpenStreetMap"),
        (osm(), "no road open to cars"),
        (
            osm(*CROSSING).replace("</osm>", "<remark>runtime error: Query timed out</remark></osm>"),
            "timed out",
        ),
    ],
)
def test_unusable_maps_are_refused(onward, tmp_path, content, cause):
    (tmp_path / "map.osm").write_text(content)
    assert cause in onward.refusal("routes", "network", tmp_path / "map.osm", "-o", tmp_path / "net")
