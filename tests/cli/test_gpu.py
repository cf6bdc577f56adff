"""The CUDA back end beside the CPU's. A stand-in plays the GPU, unless LD_LIBRARY_PATH finds the module."""

import csv
import os
import shutil
import subprocess

import pytest
from city import generate
from shop import write_shop


@pytest.fixture(scope="module")
def gpu(onward):
    """The environment in which the device cuda is there."""
    return {
        "LD_LIBRARY_PATH": f"{os.environ.get('LD_LIBRARY_PATH', '/nowhere')}:{onward.path.parent}/simulated"
    }


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpu")
    for name in ("shop", "town"):
        (folder / name).mkdir()
    write_shop(folder / "shop", sessions=400)
    generate(folder / "town", size=5, trip_count=120)
    return folder


def training(data, task, options):
    inputs = {
        "sessions": [data / "shop/train.csv", "--items", data / "shop/items.csv"],
        "routes": [data / "town/train.csv", "--network", data / "town/network"],
    }
    return [task, "train", *inputs[task], "--epochs", 2, "--batch", 48, *options.split()]


def flat(value, path=""):
    if isinstance(value, dict | list):
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        return {key: leaf for name, part in entries for key, leaf in flat(part, f"{path}/{name}").items()}
    return {path: value} if isinstance(value, int | float) and "second" not in path else {}


MODELS = [
    ("sessions", "--dim 16 --set negatives=50"),
    ("sessions", "--dim 10 --recipe paper"),
    ("routes", "--dim 16 --set layers=2"),
    ("routes", "--dim 18 --recipe paper --model lpirnn --learning-rate 0.01"),
]


@pytest.mark.parametrize(("task", "options"), MODELS)
def test_training_and_evaluation_agree_with_the_cpu(onward, gpu, data, tmp_path, task, options):
    def losses(*where):
        trained = onward.json(
            *training(data, task, options), "-o", tmp_path / "model", "--force", *where, env=gpu
        )
        assert trained["backend"].startswith(where[1])
        return [stage["loss"] for stage in trained["history"]]

    expected = losses("--device", "cpu", "--precision", "fp32")
    assert losses("--device", "cuda", "--precision", "fp32") == pytest.approx(expected, rel=1e-3)
    assert losses("--device", "cuda") == pytest.approx(expected, rel=2e-2)

    evaluation = [
        task,
        "evaluate",
        tmp_path / "model",
        data / ("shop" if task == "sessions" else "town") / "test.csv",
    ]
    found = onward.json(*evaluation, "--device", "cuda", env=gpu)
    assert flat(found) == pytest.approx(flat(onward.json(*evaluation)), rel=1e-3)


@pytest.mark.parametrize(("task", "options"), MODELS[::2])
def test_a_run_is_reproducible(onward, gpu, data, tmp_path, task, options):
    for name in "ab":
        onward.run(*training(data, task, options), "-o", tmp_path / name, "--device", "cuda", env=gpu)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_file_of_sessions_gets_the_cpus_answers(onward, gpu, data, tmp_path):
    onward.run(*training(data, *MODELS[0]), "-o", tmp_path / "model")

    def answers(device):
        arguments = [
            "--input",
            data / "shop/test.csv",
            "-o",
            tmp_path / f"{device}.csv",
            "-k",
            5,
            "--exclude-seen",
        ]
        onward.run("sessions", "recommend", tmp_path / "model", *arguments, "--device", device, env=gpu)
        return list(csv.DictReader((tmp_path / f"{device}.csv").read_text().splitlines()))

    found, expected = answers("cuda"), answers("cpu")
    assert len(found) > 100
    assert [row["item_id"] for row in found] == [row["item_id"] for row in expected]
    assert [float(row["score"]) for row in found] == pytest.approx(
        [float(row["score"]) for row in expected], abs=1e-3
    )


def test_a_gpu_that_computes_wrongly_is_refused(onward, data, tmp_path):
    simulated = onward.path.parent / "simulated"
    faulty = {
        "LD_LIBRARY_PATH": f"{simulated}:{os.environ.get('LD_LIBRARY_PATH', simulated)}",
        "ONWARD_SIMULATED_FAULT": "1",
    }
    message = onward.refusal(
        *training(data, *MODELS[0]), "-o", tmp_path / "model", "--device", "cuda", env=faulty
    )
    assert "fails its self-check" in message
    assert not (tmp_path / "model").exists()


def test_running_out_of_gpu_memory_is_a_clear_error(onward, gpu, data, tmp_path):
    huge = "--dim 4096 --recipe paper --set steps=100 --batch 65536"
    arguments = ["sessions", "train", data / "shop/train.csv", "-o", tmp_path / "model", *huge.split()]
    assert "the GPU is out of memory" in onward.refusal(*arguments, "--device", "cuda", env=gpu)


def test_what_is_missing_is_named(onward, data, tmp_path):
    arguments = [*training(data, *MODELS[0]), "-o", tmp_path / "model", "--device", "cuda"]
    own = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    if not any(os.path.exists(f"{folder}/libonward_cuda.so") for folder in own):
        lone = shutil.copy(onward.path, tmp_path)
        done = subprocess.run([lone, *map(str, arguments)], capture_output=True, text=True)
        assert (done.returncode, "Install the CUDA toolkit" in done.stderr) == (2, True)
    assert "cannot use the device cuda" in onward.refusal(*arguments, env={"CUDA_VISIBLE_DEVICES": ""})
