import subprocess
import sys
from pathlib import Path

import pytest

import onward as ow


@pytest.fixture(scope="session")
def model(shop_model):
    return ow.load(shop_model)


@pytest.fixture
def python(tmp_path, monkeypatch):
    """Runs a new interpreter that imports the package under test, and returns what it printed."""
    monkeypatch.setenv("PYTHONPATH", str(Path(ow.__file__).parents[1]))

    def run(*arguments, status=0):
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done.stderr
        return done.stdout if status == 0 else done.stderr

    return run
