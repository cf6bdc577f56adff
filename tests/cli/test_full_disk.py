"""Every kind of output, with no room for it. A limit on file sizes fails a write as a full disk does."""

import os
import shlex
import signal
import subprocess

import pytest
from serving import wait_until

SHOP = "sessions train {shop}/train.csv --dim 8 -o"
TOWN = "routes train --network {town}/network {town}/train.csv --dim 8 --epochs 1 -o"

# The command, and the files that it writes.
WRITES = {
    "session model": (f"{SHOP} model --epochs 1 --recipe paper", ["model"]),
    "route model": (f"{TOWN} model", ["model"]),
    "recommendations": ("sessions recommend {shop_model} --input {shop}/test.csv -o out", ["out"]),
    "vectors": ("sessions vectors {shop_model} -o out", ["out"]),
    "session split": ("sessions split {shop}/train.csv --test-fraction 0.9 -o .", ["train.csv", "test.csv"]),
    "trip split": ("routes split {town}/train.csv --test-fraction 0.9 -o .", ["train.csv", "test.csv"]),
    "network": ("routes network {town}/network -o .", ["edges.csv", "nodes.csv", "forbidden_turns.csv"]),
    "matched trips": ("routes match --network {town}/network {town}/gps.csv -o out", ["out"]),
    "plans": ("routes plan {town_model} --input {town}/test.csv -o out.geojson", ["out.geojson"]),
    "samples": ("routes sample {town_model} -o out", ["out"]),
    "scores": ("routes score {town_model} {town}/test.csv -o out --detours detours", ["out", "detours"]),
    "session report": ("sessions evaluate {shop_model} {shop}/test.csv --report out.html", ["out.html"]),
    "route report": ("routes evaluate {town_model} {town}/test.csv --report out.html", ["out.html"]),
}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("kind", WRITES)
def test_earlier_files_stay_as_they_were(onward, shop, shop_model, town, town_model, tmp_path, kind):
    command, files = WRITES[kind]
    paths = {"shop": shop, "shop_model": shop_model, "town": town, "town_model": town_model}
    arguments = shlex.split(command.format(**paths))
    onward.run(*arguments, cwd=tmp_path)
    largest = max(map(len, contents(tmp_path).values()))
    for name in files:
        with (tmp_path / name).open("ab") as file:
            file.write(b"earlier")
    before = contents(tmp_path)

    # With room for all but the last byte, the smaller files of a folder are already written.
    for room in (0, largest - 1):
        done = onward.run(*arguments, cwd=tmp_path, status=1, limits={"FSIZE": room})
        assert "error: cannot write" in done.stderr and "File too large" in done.stderr
        assert contents(tmp_path) == before


def test_a_checkpoint_outlasts_a_full_disk(onward, shop, tmp_path):
    arguments = [*SHOP.format(shop=shop).split(), "model"]
    with subprocess.Popen([onward.path, *arguments, "--epochs", "9999"], cwd=tmp_path) as other_run:
        wait_until((tmp_path / "model.checkpoint").exists)
        other_run.send_signal(signal.SIGINT)
    before = contents(tmp_path)
    done = onward.run(*arguments, cwd=tmp_path, status=1, limits={"FSIZE": 10_000})
    assert "error: cannot write model:" in done.stderr
    assert contents(tmp_path) == before


def test_training_goes_on_without_room_for_a_checkpoint(onward, shop, tmp_path):
    # Without counts, the checkpoint is larger than the model.
    arguments = [*SHOP.format(shop=shop).split(), "model", "--set", "scorer=false"]
    onward.run(*arguments, cwd=tmp_path)
    before = contents(tmp_path)
    (tmp_path / "model").unlink()
    done = onward.run(*arguments, cwd=tmp_path, limits={"FSIZE": len(before["model"])})
    assert "cannot write model.checkpoint" in done.stderr and "training goes on" in done.stderr
    assert contents(tmp_path) == before


def test_a_full_device_is_named(onward, shop_model):
    done = onward.run("sessions", "vectors", shop_model, "-o", "/dev/full", status=1)
    assert "cannot write /dev/full: No space left on device" in done.stderr


@pytest.mark.parametrize("command", ["--help", "info MODEL", "sessions recommend MODEL -k 500 --json"])
def test_full_standard_output_is_a_failure(onward, shop_model, command):
    arguments = [shop_model if word == "MODEL" else word for word in command.split()]
    with open("/dev/full", "w") as full:
        done = subprocess.run([onward.path, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "No space left on device" in done.stderr


def test_a_full_log_does_not_stop_training(onward, shop, tmp_path):
    with open("/dev/full", "w") as full:
        command = [onward.path, *SHOP.format(shop=shop).split(), tmp_path / "model", "--epochs", "1"]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=full, check=True)
    assert os.listdir(tmp_path) == ["model"]


def test_a_descriptor_is_appended_to(onward, shop_model, tmp_path):
    (tmp_path / "all").write_text("earlier\n")
    with (tmp_path / "all").open("a") as file:
        number = file.fileno()
        onward.run("sessions", "vectors", shop_model, "-o", f"/dev/fd/{number}", pass_fds=[number])
    assert (tmp_path / "all").read_text().startswith("earlier\nitem_id,")
