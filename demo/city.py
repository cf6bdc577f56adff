"""Generates a city, trips through it and noisy GPS traces of them.

    python3 demo/city.py FOLDER [--size 16] [--trips 4000] [--seed 1]

FOLDER gets network/, the same as map.osm, train.csv, test.csv and gps.csv (the test trips as raw fixes), and
so-far.csv (the first half of one of those) and ranks.csv (a few places).
Traffic is slow in the rush hours of working days, most of all on the main roads.
"""

import argparse
import csv
import heapq
import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, product
from pathlib import Path

Point = tuple[float, float]  # Metres east and north of the city's corner.
Fix = tuple[float, float, int]  # Longitude, latitude and seconds since 1970.

CORNER = (-8.65, 41.14)
METRES_PER_DEGREE = 111_195
BLOCK = 140  # Metres.
SPEEDS = {"primary": 14.0, "secondary": 11.0, "residential": 7.0}  # Metres a second.
FIRST_DEPARTURE = 1_704_096_000  # 8 in the morning of a Monday, in UTC.
JAMS = {"primary": 1.2, "secondary": 0.8, "residential": 0.3}  # What a rush hour adds to the time.


@dataclass(frozen=True)
class Edge:
    source: int
    target: int
    highway: str
    shape: tuple[Point, ...]

    @property
    def length(self) -> float:
        return sum(math.dist(a, b) for a, b in pairwise(self.shape))


@dataclass(frozen=True)
class Trip:
    id: str
    start_time: int
    edges: list[int]


def lon_lat(point: Point) -> Point:
    east = point[0] / math.cos(math.radians(CORNER[1]))
    return round(CORNER[0] + east / METRES_PER_DEGREE, 7), round(CORNER[1] + point[1] / METRES_PER_DEGREE, 7)


def rush(time: float) -> float:
    """From 0 to 1, which is at half past eight and half past five on a working day."""
    day, second = divmod(time - FIRST_DEPARTURE + 8 * 3600, 86_400)
    return 0 if day % 7 >= 5 else sum(math.exp(-((second / 3600 - peak) ** 2) / 2) for peak in (8.5, 17.5))


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)
    return path


class City:
    """A bent grid of `size` by `size` junctions. Every junction can be reached from every other."""

    def __init__(self, size: int = 16, seed: int = 1) -> None:
        rng = random.Random(seed)
        self.nodes: list[Point] = [
            (BLOCK * (column + rng.uniform(-0.2, 0.2)), BLOCK * (row + rng.uniform(-0.2, 0.2)))
            for row, column in product(range(size), repeat=2)
        ]
        self.edges: list[Edge] = []
        for line in range(size):
            border = line in (0, size - 1)
            highway = (
                "primary" if line % 8 == 4 else "secondary" if border or line % 4 == 0 else "residential"
            )
            for street in (range(line * size, (line + 1) * size), range(line, size * size, size)):
                one_way = highway == "residential" and rng.random() < 0.5
                self._add_street(street if line % 2 else street[::-1], highway, one_way, rng)
        self.leaving: list[list[int]] = [[] for _ in self.nodes]
        self.arriving: list[list[int]] = [[] for _ in self.nodes]
        for index, edge in enumerate(self.edges):
            self.leaving[edge.source].append(index)
            self.arriving[edge.target].append(index)

    def _add_street(self, junctions: range, highway: str, one_way: bool, rng: random.Random) -> None:
        for source, target in pairwise(junctions):
            a, b = self.nodes[source], self.nodes[target]
            bend = ((a[0] + b[0]) / 2 + rng.uniform(-8, 8), (a[1] + b[1]) / 2 + rng.uniform(-8, 8))
            self.edges.append(Edge(source, target, highway, (a, bend, b)))
            if not one_way:
                self.edges.append(Edge(target, source, highway, (b, bend, a)))

    def write(self, folder: Path) -> Path:
        """Writes a network folder."""
        folder.mkdir(parents=True, exist_ok=True)
        nodes = ((index, *lon_lat(point)) for index, point in enumerate(self.nodes))
        write_table(folder / "nodes.csv", ["node_id", "lon", "lat"], nodes)
        header = ["edge_id", "from_node", "to_node", "length_m", "highway", "geometry"]
        edges = (
            (index, edge.source, edge.target, round(edge.length, 2), edge.highway, wkt(edge.shape))
            for index, edge in enumerate(self.edges)
        )
        write_table(folder / "edges.csv", header, edges)
        return folder

    def write_osm(self, path: Path) -> Path:
        """Writes the same roads as OpenStreetMap XML."""
        points = dict.fromkeys(point for edge in self.edges for point in edge.shape)
        numbers = {point: number for number, point in enumerate(points, 1)}
        lines = [
            '<node id="{}" lon="{}" lat="{}"/>'.format(numbers[point], *lon_lat(point)) for point in points
        ]
        links = {(edge.source, edge.target) for edge in self.edges}
        for number, edge in enumerate(self.edges, 1):
            two_way = (edge.target, edge.source) in links
            if two_way and edge.source > edge.target:
                continue
            nodes = "".join(f'<nd ref="{numbers[point]}"/>' for point in edge.shape)
            tags = f'<tag k="highway" v="{edge.highway}"/><tag k="oneway" v="{"no" if two_way else "yes"}"/>'
            lines.append(f'<way id="{number}">{nodes}{tags}</way>')
        path.write_text('<osm version="0.6">\n' + "\n".join(lines) + "\n</osm>\n")
        return path

    def trips(self, count: int, seed: int = 1, apart: int = 60) -> list[Trip]:
        """Trips so many seconds apart, by four kinds of driver. Most go to a few popular places."""
        rng = random.Random(seed)
        drivers = [Driver(self, rng) for _ in range(4)]
        places = rng.sample(range(len(self.edges)), min(len(self.edges), 200))
        popularity = list(accumulate(1 / (rank + 3) for rank in range(len(places))))
        trips: list[Trip] = []
        while len(trips) < count:
            (destination,) = rng.choices(places, cum_weights=popularity)
            edges = rng.choice(drivers).drive(rng.randrange(len(self.edges)), destination, rng)
            if len(edges) >= 4:
                trips.append(Trip(f"t{len(trips)}", FIRST_DEPARTURE + apart * len(trips), edges))
        return trips

    def positions(self, edges: Sequence[int], rng: random.Random, traffic: float = 0) -> Iterator[Point]:
        """Where a car is each second, from the middle of the first edge to the middle of the last."""
        overshoot = 0.0
        for step, index in enumerate(edges):
            edge = self.edges[index]
            speed = SPEEDS[edge.highway] * rng.uniform(0.8, 1.2) / (1 + traffic * JAMS[edge.highway])
            last = step == len(edges) - 1
            for a, b in pairwise(edge.shape[step == 0 : 2 if last else None]):
                length = math.dist(a, b)
                while overshoot < length:
                    share = overshoot / length
                    yield a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])
                    overshoot += speed
                overshoot -= length
            if not last and rng.random() < 0.15:  # A red light.
                yield from [edge.shape[-1]] * rng.randrange(5, 45)

    def duration(self, trip: Trip, seed: int = 1) -> int:
        """The seconds from the first fix of its trace to the last."""
        rng = random.Random(f"{seed} {trip.id}")
        return sum(1 for _ in self.positions(trip.edges, rng, rush(trip.start_time))) - 1

    def trace(self, trip: Trip, interval: int = 5, noise: float = 6, seed: int = 1) -> list[Fix]:
        """A fix every `interval` seconds and one on arrival, each off by `noise` metres along each axis."""
        rng = random.Random(f"{seed} {trip.id}")
        positions = list(self.positions(trip.edges, rng, rush(trip.start_time)))
        fixes: list[Fix] = []
        # Half of a receiver's error drifts over about half a minute, and half is new with each fix.
        spread, memory = noise / math.sqrt(2), math.exp(-1 / 30)
        drift = [rng.gauss(0, spread), rng.gauss(0, spread)]
        for second, (x, y) in enumerate(positions):
            drift = [memory * part + rng.gauss(0, spread * math.sqrt(1 - memory**2)) for part in drift]
            if second % interval == 0 or second == len(positions) - 1:
                seen = rng.gauss(x + drift[0], spread), rng.gauss(y + drift[1], spread)
                fixes.append((*lon_lat(seen), trip.start_time + second))
        return fixes


class Driver:
    """Has a taste for or against main roads, favourite streets, a dislike of turning, and lapses."""

    def __init__(self, city: City, rng: random.Random) -> None:
        self.city = city
        haste = rng.uniform(0.5, 1.4)
        self.turning = rng.uniform(20, 80)
        self.effort = [
            edge.length * (SPEEDS["primary"] / SPEEDS[edge.highway]) ** haste * rng.lognormvariate(0, 0.1)
            for edge in city.edges
        ]
        self.plans: dict[int, list[float]] = {}

    def step_cost(self, edge: int, following: int) -> float:
        a, b = self.city.edges[edge], self.city.edges[following]
        straight = a.target - a.source == b.target - b.source
        return self.effort[following] + self.turning * (0 if straight else 20 if b.target == a.source else 1)

    def costs_to(self, destination: int) -> list[float]:
        if destination not in self.plans:
            costs = self.plans[destination] = [math.inf] * len(self.effort)
            queue = [(0.0, destination)]
            while queue:
                cost, edge = heapq.heappop(queue)
                if costs[edge] == math.inf:
                    costs[edge] = cost
                    for before in self.city.arriving[self.city.edges[edge].source]:
                        heapq.heappush(queue, (cost + self.step_cost(before, edge), before))
        return self.plans[destination]

    def drive(self, origin: int, destination: int, rng: random.Random) -> list[int]:
        costs = self.costs_to(destination)
        edges = [origin]
        while (edge := edges[-1]) != destination:
            choices = self.city.leaving[self.city.edges[edge].target]
            edges.append(min((self.step_cost(edge, c) + costs[c] + rng.gauss(0, 25), c) for c in choices)[1])
        return edges


def wkt(shape: Iterable[Point]) -> str:
    return "LINESTRING ({})".format(", ".join("{} {}".format(*lon_lat(point)) for point in shape))


def write_trips(path: Path, trips: Iterable[Trip], durations: Mapping[str, int] | None = None) -> Path:
    header = ["trip_id", "start_time", "edges", *(["duration_s"] if durations else [])]
    rows = (
        (
            trip.id,
            trip.start_time,
            " ".join(map(str, trip.edges)),
            *([durations[trip.id]] if durations else []),
        )
        for trip in trips
    )
    return write_table(path, header, rows)


def write_traces(path: Path, traces: dict[str, list[Fix]]) -> Path:
    rows = ((trip_id, *fix) for trip_id, fixes in traces.items() for fix in fixes)
    return write_table(path, ["trip_id", "lon", "lat", "time"], rows)


def generate(folder: Path, size: int = 16, trip_count: int = 4000, seed: int = 1) -> None:
    """Writes the files that this module's summary lists. The test is the newest tenth of two weeks."""
    city = City(size, seed)
    city.write(folder / "network")
    city.write_osm(folder / "map.osm")
    trips = city.trips(trip_count, seed, apart=max(14 * 86_400 // trip_count, 1))
    durations = {trip.id: city.duration(trip, seed) for trip in trips}
    cut = trip_count - trip_count // 10
    write_trips(folder / "train.csv", trips[:cut], durations)
    write_trips(folder / "test.csv", trips[cut:], durations)
    traces = {trip.id: city.trace(trip, seed=seed) for trip in trips[cut:]}
    write_traces(folder / "gps.csv", traces)
    write_traces(
        folder / "so-far.csv", {name: fixes[: len(fixes) // 2] for name, fixes in list(traces.items())[:1]}
    )
    ranks = random.Random(seed).sample(city.nodes, 5)
    write_table(
        folder / "ranks.csv",
        ["id", "lon", "lat"],
        ((f"rank-{i}", *lon_lat(p)) for i, p in enumerate(ranks, 1)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=16, help="junctions along each side")
    parser.add_argument("--trips", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.size < 4:
        parser.error("--size must be at least 4")
    generate(args.folder, args.size, args.trips, args.seed)


if __name__ == "__main__":
    main()
