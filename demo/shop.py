"""Generates a small shop: an item table, and a log of clicks to train on and another to test on."""

import argparse
import csv
import itertools
import random
from datetime import datetime, timedelta
from pathlib import Path

# Each category's goods, in the order in which shoppers tend to look at them.
GOODS = {
    "coffee": ["espresso machine", "grinder", "beans", "milk jug", "cups"],
    "camping": ["tent", "sleeping bag", "mat", "stove", "lantern"],
    "cycling": ["bicycle", "helmet", "lock", "pump", "lights"],
    "baking": ["mixer", "bowl", "cake tin", "scales", "whisk"],
    "photography": ["camera", "lens", "memory card", "tripod", "camera bag"],
    "running": ["shoes", "socks", "shorts", "watch", "bottle"],
}
STYLES = ["Classic", "Compact", "Deluxe", "Eco", "Junior", "Nordic", "Pro", "Retro", "Studio", "Urban"]


def item_id(category: str, step: int, style: int) -> str:
    return f"{GOODS[category][step].replace(' ', '-')}-{STYLES[style].lower()}"


def browse(rng: random.Random) -> list[str]:
    """One shopper keeps to a category and mostly to a style, compares, and sometimes looks back."""
    category = rng.choice(list(GOODS))
    taste = min(rng.randrange(len(STYLES)), rng.randrange(len(STYLES)))
    step = rng.choice([0, 0, 0, 1, 2])
    clicks = [item_id(category, step, taste)]
    while len(clicks) < 2 or rng.random() < 0.7:
        move = rng.random()
        if move < 0.15:
            clicks.append(rng.choice(clicks))
        elif move < 0.35:
            clicks.append(item_id(category, step, rng.randrange(len(STYLES))))
        else:
            step = (step + 1) % len(GOODS[category])
            clicks.append(item_id(category, step, taste))
    return clicks


def write_log(path: Path, sessions: range, rng: random.Random) -> None:
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["session_id", "item_id", "timestamp"])
        for session in sessions:
            time = datetime(2024, 3, 1) + timedelta(minutes=session)
            for item in browse(rng):
                time += timedelta(seconds=rng.randint(5, 90))
                rows.writerow([f"s{session}", item, time.isoformat()])


def write_shop(folder: Path, sessions: int = 20_000, seed: int = 1) -> None:
    """Writes items.csv, train.csv and test.csv, which has a tenth as many sessions."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "items.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["item_id", "title", "category"])
        for category, goods in GOODS.items():
            for step, style in itertools.product(range(len(goods)), range(len(STYLES))):
                rows.writerow([item_id(category, step, style), f"{STYLES[style]} {goods[step]}", category])
    rng = random.Random(seed)
    write_log(folder / "train.csv", range(sessions), rng)
    write_log(folder / "test.csv", range(sessions, sessions + sessions // 10), rng)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    write_shop(parser.parse_args().folder)
