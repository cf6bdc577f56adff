"""The manual's commands run on the demo's files, its links lead somewhere, and it names every option."""

import contextlib
import csv
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from serving import Server

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
# The benchmarks need public data sets.
GUIDES = [page for page in PAGES if page.name != "benchmarks.md"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    # These build or install, as scripts/test and test_install.py do.
    setup = ("scripts/", "cmake ", "cd ", "export ")
    return [shlex.split(line, comments=True) for line in lines if line and not line.startswith(setup)]


def write_public_layouts(folder):
    """The demo's clicks, laid out as the raw files of Diginetica and Yoochoose are."""
    with (folder / "shop/train.csv").open() as file:
        clicks = list(csv.reader(file))[1:]
    views = (f"{session};NA;{item};{i};{time[:10]}\n" for i, (session, item, time) in enumerate(clicks))
    header = "session_id;user_id;item_id;timeframe;eventdate\n"
    (folder / "train-item-views.csv").write_text(header + "".join(views))
    rows = (f"{session},{time}.000Z,{item},0\n" for session, item, time in clicks)
    (folder / "yoochoose-clicks.dat").write_text("".join(rows))


@pytest.fixture(scope="module")
def demo(onward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    for name in ("shop", "city"):
        subprocess.run([sys.executable, ROOT / f"demo/{name}.py", name], cwd=folder, check=True)
    for line in [
        "sessions train shop/train.csv --items shop/items.csv -o shop.onward",
        "routes train --network city/network city/train.csv -o city.onward",
    ]:
        onward.run(*line.split(), "--epochs", 1, cwd=folder)
    write_public_layouts(folder)
    return folder


@pytest.mark.parametrize(
    "page", [page for page in GUIDES if commands(page) or blocks(page, "python")], ids=lambda page: page.name
)
def test_every_command_shown_runs(onward, demo, page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "build/demo"))
    monkeypatch.setenv("PATH", f"{onward.path.parent}:{Path(sys.executable).parent}", prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "build/python"))
    for name in ("ALLOW_RUN_AS_ROOT", "ALLOW_RUN_AS_ROOT_CONFIRM", "MCA_rmaps_base_oversubscribe"):
        monkeypatch.setenv(f"OMPI_{name}", "1")
    monkeypatch.setenv("OMPI_MCA_btl", "self,vader")

    with contextlib.ExitStack() as running:
        for command in commands(page):
            if command[:2] == ["onward", "serve"]:
                server = running.enter_context(Server(onward, *command[2:]))
            elif command[0] == "curl" and "-d" not in command:
                assert server.get(command[1].removeprefix("localhost:8080"))[0] == 200
            elif command[0] == "curl":
                query = command[1].removeprefix("localhost:8080/v1/")
                assert server.ask(query, command[3].encode())["unknown"] == []
            else:
                done = subprocess.run(command, capture_output=True, text=True, timeout=600)
                assert done.returncode == 0, (command, done.stderr)
                assert "skipped the unknown" not in done.stderr and "not in the model" not in done.stderr
    # The others are fragments.
    for code in blocks(page, "python"):
        if code.startswith(("import ", "from ")):
            subprocess.run([sys.executable, "-c", code], check=True, timeout=600)


def test_the_reference_names_every_command_and_option(onward):
    reference = "".join((ROOT / "docs" / name).read_text() for name in ("commands.md", "queries.md"))
    pending, seen = [[]], set()
    while pending:
        command = pending.pop()
        options, _, subcommands = onward.run(*command, "--help").stdout.partition("Subcommands:")
        pending += [[*command, name] for name in re.findall(r"^  (\w+)", subcommands, re.MULTILINE)]
        assert subcommands or f"`{' '.join(command)} " in reference
        seen |= set(re.findall(r"[ ,](--[a-z-]+)", options))
    assert seen == set(re.findall(r"--[a-z][a-z-]*", reference))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], path
