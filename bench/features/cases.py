"""The sizes and shapes of input."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shop:
    items: int
    clicks: int
    mean_length: int = 5
    test_clicks: int = 5000
    dim: int = 100


@dataclass(frozen=True)
class Town:
    side: int  # Junctions along each side. There are about 3.3 edges for each.
    trips: int
    longest: int = 60
    test_trips: int = 200
    hub_exits: int = 0
    dim: int = 64


Case = Shop | Town

# From "usual" to "10x" the catalogue or map and the training data grow, and the questions stay alike.
CASES: dict[str, dict[str, Case]] = {
    "sessions": {
        "small": Shop(1000, 10_000),
        "usual": Shop(10_000, 100_000),
        "10x": Shop(100_000, 1_000_000),
        "long-sessions": Shop(10_000, 20_000, mean_length=500, test_clicks=2000),
        "tiny-catalogue": Shop(10, 100_000),
        "huge-catalogue": Shop(1_000_000, 1_200_000, test_clicks=1000),
        "odd-width": Shop(10_000, 100_000, dim=101),
    },
    "routes": {
        "small": Town(18, 300),
        "usual": Town(56, 3000),
        "10x": Town(176, 30_000),
        "long-trips": Town(56, 40, longest=5000, test_trips=20),
        "500-exits": Town(56, 3000, hub_exits=500),
        "huge-map": Town(780, 3000),
        "odd-width": Town(56, 3000, dim=67),
    },
}

# In these, work that needs no model goes through the command line alone, to keep the whole run short.
HUGE = {"huge-catalogue", "huge-map"}
