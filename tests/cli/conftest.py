import csv

import pytest
from city import generate
from serving import Server
from shop import write_shop


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    write_shop(folder, sessions=4000)
    return folder


@pytest.fixture(scope="session")
def shop_model(onward, shop):
    model = shop / "shop.onward"
    onward.run("sessions", "train", shop / "train.csv", "--items", shop / "items.csv", "-o", model)
    return model


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    generate(folder, size=8, trip_count=1000)
    return folder


@pytest.fixture(scope="session")
def town_model(onward, town):
    model = town / "town.onward"
    onward.run("routes", "train", "--network", town / "network", town / "train.csv", "-o", model)
    return model


@pytest.fixture(scope="session")
def town_trips(town):
    with (town / "test.csv").open() as file:
        return {row["trip_id"]: row["edges"].split() for row in csv.DictReader(file)}


@pytest.fixture(scope="session")
def server(onward, shop_model, town_model):
    with Server(onward, shop_model, town_model) as running:
        yield running
