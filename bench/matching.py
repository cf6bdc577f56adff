"""Measures the map matcher: accuracy on hand-corrected tracks, and speed beside fastmm and Valhalla.

    python bench/matching.py accuracy KUBICKA_FOLDER
    python bench/matching.py speed MAP.osm.pbf TRIPS.csv.gz [--threads 2]

`speed` needs Python 3.12 with `pip install fastmm pyvalhalla`, and trips in the Porto taxi layout.
"""

import argparse
import csv
import gzip
import json
import math
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from statistics import mean

from harness import Run, onward, print_header, print_row

Line = list[list[float]]  # Of longitude and latitude.
Match = Callable[[Line], object]


def routes(*arguments: object) -> Run:
    return onward("routes", *arguments, quiet=True)


def rows(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        return list(csv.DictReader(file))


def edges_driven(path: Path) -> Counter[str]:
    return Counter(edge for row in rows(path) for edge in row["edges"].split())


def track_f1(track: Path, interval: int, keep_last: bool, scratch: Path) -> float:
    """By length, with an edge counted as often as it is driven. Thinning keeps every nth fix."""
    header, *fixes = (track / "gps.csv").read_text().splitlines()
    kept = [*fixes[:-1:interval], fixes[-1]] if keep_last else fixes[::interval]
    (scratch / "gps.csv").write_text("\n".join([header, *kept]))
    routes("network", track, "-o", scratch)
    routes("match", "--network", track, scratch / "gps.csv", "-o", scratch / "matched.csv")
    lengths = {row["edge_id"]: float(row["length_m"]) for row in rows(scratch / "edges.csv")}
    truth, found = edges_driven(track / "truth.csv"), edges_driven(scratch / "matched.csv")
    shared, total = (sum(lengths[e] for e in edges.elements()) for edges in (truth & found, truth + found))
    return 2 * shared / total


def accuracy(folder: Path, scratch: Path) -> None:
    tracks = sorted(path.parent for path in folder.glob("*/truth.csv"))
    print_header("Seconds", "Last fix", "All", "Tuned on", "Held out", "Worst")
    for interval, keep_last in ((1, True), *product((10, 30, 60), (False, True))):
        f1 = [100 * track_f1(track, interval, keep_last, scratch) for track in tracks]
        figures = mean(f1), mean(f1[::2]), mean(f1[1::2]), min(f1)
        print_row([interval, "kept" if keep_last else "", *(f"{figure:.2f}" for figure in figures)])


def fastmm_matcher(osm: Path, scratch: Path) -> Match:
    """On the network that Onward imports, with 4 candidates: the fastest of its advised settings."""
    import fastmm

    routes("network", osm, "-o", scratch)
    nodes = rows(scratch / "nodes.csv")
    number = {node["node_id"]: index for index, node in enumerate(nodes)}
    lon0, lat0 = float(nodes[0]["lon"]), float(nodes[0]["lat"])
    narrowing = math.cos(math.radians(lat0))

    def in_metres(line: Line) -> list[tuple[float, float]]:
        return [(111_195 * (lon - lon0) * narrowing, 111_195 * (lat - lat0)) for lon, lat in line]

    network = fastmm.Network()
    for index, edge in enumerate(rows(scratch / "edges.csv")):
        points = edge["geometry"].removeprefix("LINESTRING (").removesuffix(")").split(",")
        shape = in_metres([list(map(float, point.split())) for point in points])
        network.add_edge(index, number[edge["from_node"]], number[edge["to_node"]], shape)
    network.finalize()
    matcher = fastmm.FastMapMatch(
        network, fastmm.TransitionMode.SHORTEST, max_distance_between_candidates=1000, cache_dir=scratch
    )

    def match(line: Line) -> object:
        trace = fastmm.Trajectory.from_xy_tuples(in_metres(line))
        found = matcher.match(
            trace, max_candidates=4, candidate_search_radius=50, gps_error=20, reverse_tolerance=20
        )
        return found, network  # The matcher does not keep its network alive.

    return match


def valhalla_matcher(osm: Path, scratch: Path) -> Match:
    import valhalla

    (scratch / "tiles").mkdir()
    config = valhalla.get_config(tile_dir=scratch / "tiles", tile_extract="")
    (scratch / "valhalla.json").write_text(json.dumps(config))
    builder = Path(valhalla.__file__).parent / "bin" / "valhalla_build_tiles"
    subprocess.run([builder, "-c", scratch / "valhalla.json", osm], check=True, capture_output=True)
    actor = valhalla.Actor(config)
    request = {
        "costing": "auto",
        "shape_match": "map_snap",
        "filters": {"attributes": ["edge.id"], "action": "include"},
    }

    def match(line: Line) -> object:
        shape = [{"lon": lon, "lat": lat, "time": 15 * i} for i, (lon, lat) in enumerate(line)]
        try:
            return actor.trace_attributes(json.dumps(request | {"shape": shape}))
        except RuntimeError:  # Its answer to a trace that it cannot match.
            return None

    return match


def peer_seconds(match: Match, lines: Sequence[Line], processes: int) -> tuple[float, float]:
    """Of wall time and of CPU time. Processes stand in for threads, which Python's lock would hold back."""

    def work(share: int) -> None:
        for line in lines[share::processes]:
            match(line)

    workers = [multiprocessing.get_context("fork").Process(target=work, args=(i,)) for i in range(processes)]
    start, before = time.perf_counter(), os.times()
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
        if worker.exitcode != 0:
            sys.exit(f"a peer ended with status {worker.exitcode}")
    after = os.times()
    user, system = after.children_user - before.children_user, after.children_system - before.children_system
    return time.perf_counter() - start, user + system


def rates(fixes: int, seconds: float, cpu_seconds: float) -> str:
    return f"{fixes / seconds:,.0f} fixes a second, and {fixes / cpu_seconds:,.0f} a CPU second"


def speed(osm: Path, trips: Path, threads: int, scratch: Path) -> None:
    done = routes("match", "--network", osm, trips, "-o", scratch / "matched.csv", "--threads", threads)
    summary, fixes = done.result, done.result["fixes"]
    print(f"onward, whole command: {rates(fixes, done.seconds, done.cpu_seconds)}")
    print(f"onward, matching: {fixes / summary['matching_seconds']:,.0f} fixes a second; {summary}")

    lines = [line for row in rows(trips) if len(line := json.loads(row["POLYLINE"])) > 1]
    for name, prepare, sample in (
        ("fastmm", fastmm_matcher, lines),
        ("valhalla", valhalla_matcher, lines[::10]),
    ):
        start = time.perf_counter()
        match = prepare(osm, scratch)
        set_up = time.perf_counter() - start
        rate = rates(sum(map(len, sample)), *peer_seconds(match, sample, threads))
        print(f"{name}, matching: {rate}, after {set_up:.1f} s of set-up", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("accuracy").add_argument("tracks", type=Path)
    timed = commands.add_parser("speed")
    timed.add_argument("map", type=Path)
    timed.add_argument("trips", type=Path)
    timed.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    csv.field_size_limit(sys.maxsize)
    with tempfile.TemporaryDirectory() as scratch:
        if args.command == "accuracy":
            accuracy(args.tracks, Path(scratch))
        else:
            speed(args.map, args.trips, args.threads, Path(scratch))


if __name__ == "__main__":
    main()
