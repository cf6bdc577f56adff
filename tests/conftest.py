import json
import os
import resource
import subprocess
from pathlib import Path

import pytest
from city import generate
from shop import write_shop


class Program:
    """Runs the built `onward` command."""

    path = Path(os.environ.get("ONWARD_PROGRAM", Path(__file__).parents[1] / "build" / "onward"))

    # Starts as a model does, so that training may replace it.
    earlier_model = b"\x10\0\0\0\0\0\0\0{an earlier model"

    def run(self, *args, status=0, stdin=None, env=None, limits=None, **options):
        """`limits` are those of setrlimit, by the names that follow RLIMIT_."""

        def set_limits():
            for name, most in limits.items():
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))

        done = subprocess.run(
            [self.path, *map(str, args)],
            input=stdin,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=300,
            preexec_fn=set_limits if limits else None,
            **options,
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def refusal(self, *args, **options):
        """The message of a command that must end as bad input does."""
        return self.run(*args, status=2, **options).stderr


@pytest.fixture(scope="session")
def onward():
    return Program()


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
