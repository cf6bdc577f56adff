import json
import os
import subprocess
from pathlib import Path

import pytest


class Program:
    """Runs the built `onward` command."""

    path = Path(__file__).parents[1] / "build" / "onward"

    def run(self, *args, status=0, stdin=None, env=None):
        done = subprocess.run(
            [self.path, *map(str, args)],
            input=stdin,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=300,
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
