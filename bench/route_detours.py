"""Puts legal detours into a twentieth of some trips, and measures how well `routes score` finds them.

python bench/route_detours.py MODEL NETWORK_FOLDER TEST.csv [--rounds 3]
"""

import argparse
import csv
import heapq
import json
import math
import random
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from harness import onward
from sklearn.metrics import average_precision_score

Route = list[str]
Tree = dict[str, tuple[float, str]]  # For each edge, its distance and the edge it was reached from.


def rows(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file))


class Roads:
    def __init__(self, folder: Path) -> None:
        edges = rows(folder / "edges.csv")
        self.lengths = {edge["edge_id"]: float(edge["length_m"]) for edge in edges}
        leaving, arriving = defaultdict(list), defaultdict(list)
        for edge in edges:
            leaving[edge["from_node"]].append(edge["edge_id"])
            arriving[edge["to_node"]].append(edge["edge_id"])
        self.after = {edge["edge_id"]: leaving[edge["to_node"]] for edge in edges}
        self.before = {edge["edge_id"]: arriving[edge["from_node"]] for edge in edges}
        self.ends = {edge["edge_id"]: (edge["from_node"], edge["to_node"]) for edge in edges}

    def length(self, route: Route) -> float:
        return sum(self.lengths[edge] for edge in route)

    def tree(self, root: str, links: dict[str, Route], limit: float, goal: str = "") -> Tree:
        """Distances count the edges at both ends."""
        tree: Tree = {}
        queue = [(self.lengths[root], root, "")]
        while queue and queue[0][0] <= limit and goal not in tree:
            distance, edge, parent = heapq.heappop(queue)
            if edge not in tree:
                tree[edge] = distance, parent
                for other in links[edge]:
                    if other not in tree:
                        heapq.heappush(queue, (distance + self.lengths[other], other, edge))
        return tree

    def shortest(self, trip: Route) -> float:
        return self.tree(trip[0], self.after, math.inf, trip[-1])[trip[-1]][0]

    def turns_back(self, route: Route) -> int:
        return sum(self.ends[a] == self.ends[b][::-1] for a, b in zip(route, route[1:], strict=False))

    def with_detour(self, trip: Route, rng: random.Random) -> Route | None:
        """Swaps a stretch for the shortest way through some other edge, with no U-turn or repeated edge."""
        first, last = sorted(rng.sample(range(len(trip)), 2))
        whole, stretch = self.length(trip), self.length(trip[first : last + 1])
        out = self.tree(trip[first], self.after, stretch + whole / 2)
        back = self.tree(trip[last], self.before, stretch + whole / 2)
        extra = {via: out[via][0] + back[via][0] - self.lengths[via] - stretch for via in out if via in back}
        vias = [via for via in extra if 0.1 * whole <= extra[via] <= 0.5 * whole]
        for via in rng.sample(vias, min(len(vias), 20)):
            route = trip[:first] + trail(out, via)[::-1] + trail(back, via)[1:] + trip[last + 1 :]
            if len(set(route)) == len(route) and self.turns_back(route) <= self.turns_back(trip):
                return route
        return None


def trail(tree: Tree, edge: str) -> Route:
    route = [edge]
    while parent := tree[route[-1]][1]:
        route.append(parent)
    return route


def score(model: Path, trips: list[Route]) -> list[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        given, scored = Path(folder, "trips.csv"), Path(folder, "scored.csv")
        given.write_text("trip_id,edges\n" + "".join(f"{i},{' '.join(t)}\n" for i, t in enumerate(trips)))
        onward("routes", "score", model, given, "-o", scored)
        return rows(scored)


def measure(
    model: Path, roads: Roads, real: list[Route], shortest: list[float], seed: int
) -> dict[str, float]:
    rng = random.Random(seed)
    trips = list(real)
    changed: set[int] = set()
    while len(changed) < len(real) // 20:
        row = rng.randrange(len(real))
        if row not in changed and (route := roads.with_detour(real[row], rng)):
            trips[row] = route
            changed.add(row)
    scored = score(model, trips)
    truth = [row in changed for row in range(len(trips))]
    rankings = {
        "detour_score": [float(row["detour_score"]) for row in scored],
        "nll": [float(row["nll"]) for row in scored],
        "length_over_shortest": [roads.length(trip) / s for trip, s in zip(trips, shortest, strict=True)],
    }
    figures = {f"pr_auc_{name}": average_precision_score(truth, values) for name, values in rankings.items()}
    untouched = sorted(set(range(len(trips))) - changed, key=lambda row: roads.length(trips[row]))
    third = len(untouched) // 3
    groups = {"detours": list(changed), "short_trips": untouched[:third], "long_trips": untouched[-third:]}
    return figures | {
        f"flagged_{name}": mean(float(scored[row]["flagged"]) for row in group)
        for name, group in groups.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("model", "network", "test"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="with other detours, to average over")
    args = parser.parse_args()
    roads = Roads(args.network)
    trips = [row["edges"].split() for row in rows(args.test)]
    shortest = [roads.shortest(trip) for trip in trips]
    rounds = [measure(args.model, roads, trips, shortest, seed) for seed in range(args.rounds)]
    print(json.dumps({name: round(mean(figures[name] for figures in rounds), 3) for name in rounds[0]}))


if __name__ == "__main__":
    main()
