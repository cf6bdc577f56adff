"""Shops and cities of any size, for the benchmarks that need no real data."""

import math
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

sys.path.append(str(Path(__file__).parents[1] / "demo"))
import city as demo  # noqa: E402
from city import FIRST_DEPARTURE, SPEEDS, City, Edge, Trip  # noqa: E402

__all__ = ["add_dead_ends", "add_hub", "demo", "sessions", "trips"]

SHELF = 10


def sessions(items: int, clicks: int, mean_length: int, seed: int) -> list[NDArray[np.int64]]:
    """Each keeps to a shelf of items, and popularity is very uneven. With enough clicks every item occurs."""
    rng = np.random.default_rng(seed)
    ends = np.cumsum(rng.geometric(1 / (mean_length - 1), size=clicks) + 1)
    ends = ends[ends < clicks]
    shelves = (items // SHELF * rng.random(len(ends) + 1) ** 3).astype(np.int64)
    clicked = np.repeat(shelves * SHELF, np.diff([0, *ends, clicks])) + rng.integers(SHELF, size=clicks)
    if clicks >= items:
        clicked[rng.choice(clicks, items, replace=False)] = np.arange(items)
    return np.split(clicked, ends)


def trips(city: City, count: int, longest: int = 60, seed: int = 1) -> list[Trip]:
    """They start anywhere and make for a far point, along fast roads and with few turns.

    So nearly every edge is some trip's destination, which is the worst case for the guidance.
    """
    rng = np.random.default_rng(seed)
    nodes = np.array(city.nodes, dtype=np.float32) @ np.array([1, 1j], dtype=np.complex64)
    ends = nodes[[edge.target for edge in city.edges]]
    headings = ends - nodes[[edge.source for edge in city.edges]]
    headings /= abs(headings)
    speeds = np.array([SPEEDS[edge.highway] / 14 for edge in city.edges], dtype=np.float32)
    successors = np.array([(leaving * 4)[:4] for leaving in city.leaving])[[e.target for e in city.edges]]

    edges = [rng.integers(len(city.edges), size=count)]
    for step in range(longest - 1):
        if step % 60 == 0:
            away = rng.choice(nodes, size=(4, count)) - ends[edges[-1]]
            goals = ends[edges[-1]] + np.take_along_axis(away, abs(away).argmax(0)[None], 0)[0]
        options, wanted = successors[edges[-1]], goals - ends[edges[-1]]
        pull = (wanted / (abs(wanted) + 1) + 0.3 * headings[edges[-1]]).conj()[:, None]
        appeal = (
            (headings[options] * pull).real + speeds[options] / 2 + rng.random(options.shape, np.float32) / 2
        )
        edges.append(options[np.arange(count), appeal.argmax(1)])
    walks = zip(np.stack(edges, 1), rng.integers(longest // 3, longest + 1, count), strict=True)
    return [
        Trip(str(row), FIRST_DEPARTURE + 60 * row, walk[:length].tolist())
        for row, (walk, length) in enumerate(walks)
    ]


def _add_road(city: City, source: int, target: int) -> int:
    city.edges.append(Edge(source, target, "residential", (city.nodes[source], city.nodes[target])))
    return len(city.edges) - 1


def add_hub(city: City, exits: int, driven: list[Trip]) -> None:
    """Joins a new junction to the nearest ones, both ways. Trips that began at those now come through it."""
    side = math.isqrt(len(city.nodes))
    x, y = city.nodes[side // 2 * (side + 1)]
    nearest = sorted(range(side * side), key=lambda node: math.dist(city.nodes[node], (x, y)))[:exits]
    hub = len(city.nodes)
    city.nodes.append((x + 50, y + 50))
    entrances = [_add_road(city, node, hub) for node in nearest]
    exit_to = {node: _add_road(city, hub, node) for node in nearest}
    for row, trip in enumerate(driven):
        if (start := city.edges[trip.edges[0]].source) in exit_to:
            trip.edges[:0] = entrances[row % exits], exit_to[start]


def add_dead_ends(city: City) -> None:
    """One-way roads that lead nowhere, as where an extract is clipped."""
    for junction in range(0, len(city.nodes), 37):
        x, y = city.nodes[junction]
        city.nodes.append((x + 40, y + 40))
        _add_road(city, junction, len(city.nodes) - 1)
