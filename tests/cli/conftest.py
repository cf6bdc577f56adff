import csv

import pytest
from serving import Server


@pytest.fixture(scope="session")
def town_trips(town):
    with (town / "test.csv").open() as file:
        return {row["trip_id"]: row["edges"].split() for row in csv.DictReader(file)}


@pytest.fixture(scope="session")
def server(onward, shop_model, town_model):
    with Server(onward, shop_model, town_model) as running:
        yield running
