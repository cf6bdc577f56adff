"""Writes a case's files: train.csv, test.csv, questions.json, and its items or its map and GPS."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import generated
from generated import demo

from features.cases import Case, Shop, Town

QUESTIONS = 40
Question = dict[str, Any]


def write_shop(shop: Shop, folder: Path) -> Iterator[Question]:
    for seed, (name, clicks) in enumerate([("train.csv", shop.clicks), ("test.csv", shop.test_clicks)]):
        sessions = generated.sessions(shop.items, clicks, shop.mean_length, seed)
        events = (
            (f"s{number}", f"sku{item}", demo.FIRST_DEPARTURE + 10 * number + click)
            for number, session in enumerate(sessions)
            for click, item in enumerate(session.tolist())
        )
        demo.write_table(folder / name, ["session_id", "item_id", "time"], events)
    items = ((f"sku{item}", f"Product {item}", f"aisle{item % 7}") for item in range(shop.items))
    demo.write_table(folder / "items.csv", ["item_id", "title", "category"], items)
    for session in sessions[:QUESTIONS]:
        yield {"items": [f"sku{item}" for item in session], "item": f"sku{session[0]}", "category": "aisle3"}


def write_town(town: Town, folder: Path) -> Iterator[Question]:
    city = demo.City(town.side)
    trips = generated.trips(city, town.trips + town.test_trips, town.longest)
    if town.hub_exits:
        generated.add_hub(city, town.hub_exits, trips)
    generated.add_dead_ends(city)
    city.write(folder / "network")
    city.write_osm(folder / "map.osm")
    demo.write_trips(folder / "train.csv", trips[: town.trips])
    demo.write_trips(folder / "test.csv", trips[town.trips :])
    demo.write_traces(folder / "gps.csv", {trip.id: city.trace(trip) for trip in trips[: town.trips // 10]})
    for trip in trips[town.trips :][:QUESTIONS]:
        ids = [str(edge) for edge in trip.edges]
        start, end = (demo.lon_lat(city.edges[trip.edges[i]].shape[1]) for i in (2, -1))
        fixes = city.trace(trip)[:10_000]
        yield {
            "trip": ids,
            "so_far": ids[: len(ids) // 2],
            "from": ids[0],
            "to": ids[-1],
            "from_place": "{},{}".format(*start),
            "to_place": "{},{}".format(*end),
            "fixes": [{"lon": lon, "lat": lat, "time": time} for lon, lat, time in fixes],
            "view": {"west": end[0], "south": end[1], "east": end[0] + 0.01, "north": end[1] + 0.01},
        }


def write(case: Case, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    questions = write_shop(case, folder) if isinstance(case, Shop) else write_town(case, folder)
    (folder / "questions.json").write_text(json.dumps(list(questions)))
