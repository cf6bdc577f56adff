"""Training that is killed at 100 random moments, some of them in runs that had themselves resumed."""

import random
import time
from subprocess import DEVNULL, Popen

import pytest


@pytest.mark.parametrize(("recipe", "kills"), [("tuned", 50), ("paper", 25), ("routes", 25)])
def test_a_kill_at_any_moment_harms_nothing(onward, shop, town, tmp_path, recipe, kills):
    model, checkpoint = tmp_path / "model", tmp_path / "model.checkpoint"
    task = ["sessions", "train", shop / "test.csv", "--recipe", recipe, "--epochs", 8, "--batch", 128]
    if recipe == "routes":
        # Long enough for a checkpoint to cost next to nothing, without which routes write none so soon.
        task = ["routes", "train", "--network", town / "network", town / "train.csv", "--epochs", 12]
    command = [*task, "--dim", 16, "--threads", 1, "-o", model]
    start = time.monotonic()
    onward.run(*command)
    seconds, unbroken = time.monotonic() - start, model.read_bytes()

    moments, killed, resumed = random.Random(1), 0, 0
    model.write_bytes(onward.earlier_model)
    while killed < kills:
        resumed += checkpoint.exists()
        with Popen([onward.path, *map(str, command)], stdout=DEVNULL, stderr=DEVNULL) as process:
            time.sleep(moments.uniform(0, seconds))
            process.kill()
        if process.returncode == 0:
            assert (model.read_bytes(), checkpoint.exists()) == (unbroken, False)
            model.write_bytes(onward.earlier_model)
        else:
            assert process.returncode == -9
            assert model.read_bytes() in (onward.earlier_model, unbroken)
            killed += 1
    onward.run(*command)
    assert model.read_bytes() == unbroken
    assert resumed > 0
