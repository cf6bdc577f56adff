"""Training under mpirun."""

import csv
import json
import os
import random
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

pytestmark = pytest.mark.skipif(not shutil.which("mpirun.openmpi"), reason="Open MPI is not installed")

MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader"]
SMALL = ["--dim", 16, "--precision", "fp32", "--threads", 1, "--json"]


def command(onward, ranks, *arguments):
    launcher = [*MPIRUN, "-n", ranks] if ranks > 1 else []
    return [*map(str, [*launcher, onward.path, "sessions", "train", *arguments, *SMALL])]


def launch(arguments, status=0):
    done = subprocess.run([*map(str, arguments)], capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    return done


def assert_same_model(path, other, tolerance=1e-4):
    tensors, others = load_file(path), load_file(other)
    assert tensors.keys() == others.keys()
    records = {"trends.items": np.float32, "trends.fade": np.float32, "trends.clock": np.float64}
    for name, tensor in tensors.items():
        kind = records.get(name, tensor.dtype)
        # The scorer's few hundred steps at a high rate magnify the network's rounding.
        most = 0.2 if name.startswith("scorer.") else tolerance
        np.testing.assert_allclose(
            others[name].view(kind), tensor.view(kind), rtol=0, atol=most, err_msg=name
        )


def assert_ranks_match_one_process(onward, folder, ranks, *arguments):
    alone, shared = (launch(command(onward, n, *arguments, "-o", folder / f"{n}")) for n in (1, ranks))
    assert_same_model(folder / "1", folder / f"{ranks}")
    assert shared.stderr.count("Read ") == 1
    alone, shared = json.loads(alone.stdout), json.loads(shared.stdout)
    for key in ["input", "sessions", "items", "examples", "validation_examples"]:
        assert shared[key] == alone[key]
    for stage, other in zip(alone["history"], shared["history"], strict=True):
        assert other["loss"] == pytest.approx(stage["loss"], rel=1e-5)
        assert other.get("validation", {}) == pytest.approx(stage.get("validation", {}), abs=0.02)
    return shared


@pytest.mark.parametrize(
    ("ranks", "options"),
    [
        (2, ["--set", "negatives=30"]),
        (4, ["--set", "negatives=30", "--min-count", 4]),
        (3, ["--recipe", "paper"]),
        (2, ["--set", "negatives=0", "--set", "steps=0"]),
    ],
)
def test_ranks_take_the_steps_of_one_process(onward, shop, tmp_path, ranks, options):
    arguments = [shop / "test.csv", "--epochs", 2, "--batch", 128, *options]
    assert assert_ranks_match_one_process(onward, tmp_path, ranks, *arguments)["ranks"] == ranks


def write_events(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])


@pytest.mark.parametrize("form", ["lines", "no times", "order", "tied users"])
def test_ranks_order_every_form_of_log_as_one_process_does(onward, tmp_path, form):
    rng = random.Random(1)
    events = [(rng.randrange(120), f"i{rng.randrange(60)}", rng.randrange(4)) for _ in range(900)]
    logs = [tmp_path / "a", tmp_path / "b"]
    for path, rows in zip(logs, [events[:500], events[500:]], strict=True):
        if form == "lines":
            path.write_text("".join(f"{item} i{who % 60}{' i1' * step}\n\n" for who, item, step in rows))
        elif form == "no times":
            write_events(path, ["session_id", "item_id"], [row[:2] for row in rows])
        elif form == "order":
            write_events(path, ["session_id", "item_id", "step"], rows)
        else:
            timed = [(who, item, f"2024-03-01T0{hour}:00:00") for who, item, hour in rows]
            write_events(path, ["user_id", "item_id", "time"], timed)
    options = ["--order", "step"] if form == "order" else []
    assert_ranks_match_one_process(onward, tmp_path, 3, *logs, "--epochs", 1, "--batch", 64, *options)


def test_a_rank_may_have_no_sessions(onward, tmp_path):
    (tmp_path / "log").write_text("a b c d\nb c a\n")
    assert_ranks_match_one_process(onward, tmp_path, 3, tmp_path / "log", "--epochs", 2, "--batch", 2)


def test_ranks_train_a_model_further(onward, shop, tmp_path):
    launch(command(onward, 1, shop / "test.csv", "--epochs", 1, "-o", tmp_path / "old"))
    (tmp_path / "log").write_text("tent-pro hammock mat-pro\nhammock rope\nstove-eco rope tent-pro\n" * 20)
    assert_ranks_match_one_process(onward, tmp_path, 2, tmp_path / "log", "--from", tmp_path / "old")


@pytest.mark.parametrize("dated", [True, False])
def test_ranks_know_what_a_model_has_learned(onward, shop, tmp_path, dated):
    with (shop / "test.csv").open() as file:
        rows = list(csv.DictReader(file))
    header = ["session_id", "item_id", *(["timestamp"] if dated else [])]
    first = set(list(dict.fromkeys(row["session_id"] for row in rows))[:300])
    write_events(tmp_path / "all", header, [[row[name] for name in header] for row in rows])
    old = [[row[name] for name in header] for row in rows if row["session_id"] in first]
    write_events(tmp_path / "first", header, old)
    launch(command(onward, 1, tmp_path / "first", "--epochs", 1, "-o", tmp_path / "old"))
    further = [tmp_path / "all", "--from", tmp_path / "old", "--epochs", 1, "--batch", 128]
    summary = assert_ranks_match_one_process(onward, tmp_path, 2, *further)
    assert summary["clicks_learned_before"] == pytest.approx(len(old), rel=0.1)


def test_only_touched_rows_travel(onward, tmp_path):
    def bytes_a_step(items):
        (tmp_path / "log").write_text(
            "".join(f"{i % items} {(i + 1) % items}\n" for i in range(0, 40_000, 2))
        )
        options = ["--epochs", 1, "--batch", 200, "--set", "negatives=100", "-o", tmp_path / f"{items}"]
        summary = json.loads(launch(command(onward, 2, tmp_path / "log", *options)).stdout)
        return summary["summed_bytes_per_step"] + summary["gathered_bytes_per_step"]

    assert bytes_a_step(40_000) < 1.2 * bytes_a_step(4_000)


def test_a_job_that_loses_a_rank_stops_and_resumes_on_any_number(onward, shop, tmp_path):
    model = tmp_path / "model"
    arguments = [shop / "train.csv", "--epochs", 12, "--batch", 1024, "--learning-rate", 0.001, "-o"]
    launch(command(onward, 1, *arguments, tmp_path / "unbroken"))
    model.write_bytes(onward.earlier_model)

    with subprocess.Popen(command(onward, 2, *arguments, model), stderr=subprocess.PIPE, text=True) as job:
        next(line for line in job.stderr if line.startswith("epoch 1/12  loss"))
        ranks = Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
        os.kill(int(ranks[-1]), signal.SIGKILL)
        assert "exited on signal 9" in job.stderr.read()
        assert job.wait() != 0
    assert model.read_bytes() == onward.earlier_model
    checkpoint = (tmp_path / "model.checkpoint").read_bytes()

    for ranks in (3, 1):
        (tmp_path / "model.checkpoint").write_bytes(checkpoint)
        assert "resuming" in launch(command(onward, ranks, *arguments, model)).stderr
        assert_same_model(tmp_path / "unbroken", model, tolerance=1e-3)


def test_an_error_on_every_rank_is_told_once(onward, tmp_path):
    told = launch(command(onward, 3, tmp_path / "absent", "-o", tmp_path / "model"), status=2).stderr
    assert told.count("No such file") == 1
    assert "only one rank" in launch(command(onward, 2, "-", "-o", tmp_path / "model"), status=2).stderr


@pytest.mark.parametrize(
    ("log", "options", "cause"),
    [
        ("absent", [], "error on rank 1: cannot read"),
        ("other", [], "different logs"),
        ("log", ["--seed", 2], "different data or settings"),
    ],
)
def test_ranks_that_are_given_different_things_stop(onward, tmp_path, log, options, cause):
    (tmp_path / "log").write_text("a b c\nb c\n")
    (tmp_path / "other").write_text("a b d\nb d\n")
    first = command(onward, 1, tmp_path / "log", "-o", tmp_path / "model")
    second = command(onward, 1, tmp_path / log, "-o", tmp_path / "model", *options)
    assert cause in launch([*MPIRUN, "-n", 1, *first, ":", "-n", 1, *second], status=2).stderr
    assert not (tmp_path / "model").exists()


def test_only_a_run_under_mpirun_needs_mpi(onward, shop, tmp_path):
    arguments = ["sessions", "train", shop / "test.csv", "-o", tmp_path / "model", "--epochs", 1]
    lone = shutil.copy(onward.path, tmp_path)
    launch([lone, *arguments])
    assert "libmpi" not in launch(["ldd", lone]).stdout
    assert "Install MPI" in launch([*MPIRUN, "-n", 2, lone, *arguments], status=2).stderr


def test_tasks_that_know_only_pmix_join(onward, shop, tmp_path):
    as_under_srun = ["env", "-u", "OMPI_COMM_WORLD_SIZE", "-u", "OMPI_COMM_WORLD_RANK"]
    alone = command(onward, 1, shop / "test.csv", "-o", tmp_path / "model", "--epochs", 1)
    assert json.loads(launch([*MPIRUN, "-n", 2, *as_under_srun, *alone]).stdout)["ranks"] == 2


def test_tasks_that_cannot_join_are_refused(onward, shop, town, tmp_path):
    options = ["-o", tmp_path / "model", "--epochs", 1, "--dim", 8]
    sessions = ["sessions", "train", shop / "test.csv", *options]
    routes = ["routes", "train", "--network", town / "network", town / "test.csv", *options]
    srun = {"SLURM_NTASKS": "2", "SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "2"}
    for arguments in (sessions, routes):
        assert "write the same file" in onward.refusal(*arguments, env=srun)
    assert not (tmp_path / "model").exists()
    onward.run(*sessions, env=srun | {"ONWARD_ALONE": "1"})
    batch_script = {"SLURM_NTASKS": "2", "SLURM_PROCID": "0"}
    onward.run(*sessions, env=batch_script)
