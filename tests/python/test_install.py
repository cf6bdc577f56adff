"""The examples, the wheel and the installed C++ library, as a user meets them."""

import os
import subprocess
import sys
from pathlib import Path

import onward as ow

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
SESSION = ["tent-nordic", "sleeping-bag-nordic"]


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def first_words(text):
    return [line.split()[0] for line in text.splitlines()]


def test_the_shop_examples(python, shop, tmp_path):
    assert "recall@20 0." in python(EXAMPLES / "shop_from_frame.py", shop / "train.csv")
    assert ow.load(tmp_path / "shop.onward").recommend(SESSION, 5)
    # The export holds no scorer.
    model = ow.SessionModel.train(shop / "test.csv", settings={"scorer": False})
    model.export_onnx(tmp_path / "shop.onnx", k=5)
    printed = python(EXAMPLES / "onnx_runtime.py", "shop.onnx", *SESSION)
    assert first_words(printed) == [item for item, _ in model.recommend(SESSION, 5)]


def test_the_city_example(python, town, tmp_path):
    assert "of drivers take" in python(EXAMPLES / "city_from_gps.py", town / "map.osm", town / "gps.csv")
    assert ow.load(tmp_path / "city.onward").evaluate(town / "gps.csv")["fallback"] < 0.05


def test_a_cpp_program_finds_the_installed_library(shop, tmp_path):
    prefix, build = tmp_path / "prefix", tmp_path / "build"
    run("cmake", "--install", ROOT / "build", "--prefix", prefix)
    # The example needs only one of the public headers, so this adds the other.
    project = tmp_path / "flags.cmake"
    project.write_text("add_compile_options(-include onward/routes.h)")
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_PROJECT_INCLUDE={project}", "-GNinja"]
    run("cmake", "-S", EXAMPLES / "embedding", "-B", build, *options)
    run("cmake", "--build", build)
    printed = run(build / "recommend", shop / "test.csv", tmp_path / "model", *SESSION)
    assert first_words(printed) == [item for item, _ in ow.load(tmp_path / "model").recommend(SESSION, 5)]


def test_the_wheel_works_with_only_its_own_libraries(shop, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(ROOT / "scripts" / "wheel", tmp_path)
    scripts = tmp_path / "venv" / "bin"
    run(sys.executable, "-m", "venv", "--without-pip", scripts.parent)
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        scripts / "python",
        "install",
        "--no-deps",
        *tmp_path.glob("*.whl"),
    )

    run(scripts / "onward", "sessions", "train", shop / "test.csv", "-o", "model", cwd=tmp_path)
    script = "import onward; print(len(onward.load('model').recommend([])), open('/proc/self/maps').read())"
    count, *mapped = run(scripts / "python", "-c", script, cwd=tmp_path).split()
    assert count == "20"
    for library in ["libdnnl", "libgomp", "libsimdjson"]:
        (path,) = {word for word in mapped if library in word}
        assert Path(path).is_relative_to(scripts.parent)
    assert len([*scripts.parent.glob("lib/*/site-packages/onward/_core.pyi")]) == 1


def test_a_build_that_lacks_a_package_prints_the_command_for_it(tmp_path):
    query = tmp_path / "dpkg-query"
    query.write_text('#!/bin/sh\ncase "$*" in *libhwy-dev) exit 1;; *) echo installed;; esac\n')
    query.chmod(0o755)
    done = subprocess.run(
        ["cmake", "-P", ROOT / "cmake" / "packages.cmake"],
        env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert "sudo apt-get install --no-install-recommends libhwy-dev\n" in done.stderr
