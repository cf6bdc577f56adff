"""No output replaces a file of another kind, and each replaces its own."""

import shlex
import shutil
import subprocess

import pytest

# By the kind of file that they write to {out}.
COMMANDS = {
    "session model": "sessions train {shop}/test.csv --dim 8 --epochs 1 -o {out}",
    "route model": "routes train --network {town}/network {town}/test.csv --dim 8 --epochs 1 -o {out}",
    "recommendations": "sessions recommend {shop_model} --input {shop}/test.csv -k 1 -o {out}",
    "vectors": "sessions vectors {shop_model} -o {out}",
    "matches": "routes match --network {town}/network {town}/gps.csv -o {out}",
    "plans": "routes sample {town_model} -n 3 -o {out}",
    "scores": "routes score {town_model} {town}/test.csv -o {out}",
    "report": "sessions evaluate {shop_model} {shop}/test.csv --report {out}",
}
USERS_FILES = {
    "gps": "trip_id,lon,lat,time\n1,10,50,0\n",
    "log": "session_id,item_id,time\n1,a,0\n",
    "trips": "trip_id,edges\n1,a b\n",
    "list": "item_id\na\n",
    "lines": "a b c\n",
    "page": "<!doctype html>\n<title>Our shop</title>\n",
    "geojson": '{"type":"FeatureCollection","features":[]}',
    "weights": '\x30\0\0\0\0\0\0\0{"w":{"dtype":"U8","shape":[],"data_offsets":[0,1]}}.',
}


@pytest.fixture(scope="module")
def words(shop, shop_model, town, town_model):
    paths = {"shop": shop, "shop_model": shop_model, "town": town, "town_model": town_model}
    return lambda command, out: shlex.split(command.format(out=out, **paths))


@pytest.fixture(scope="module")
def outputs(onward, words, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    for number, command in enumerate(COMMANDS.values()):
        onward.run(*words(command, folder / f"{number}.html"))
    return {kind: (folder / f"{number}.html").read_bytes() for number, kind in enumerate(COMMANDS)}


@pytest.mark.parametrize("kind", COMMANDS)
def test_only_a_file_of_the_same_kind_is_replaced(onward, words, outputs, tmp_path, kind):
    out = tmp_path / "out.html"
    for other, content in (outputs | {name: text.encode() for name, text in USERS_FILES.items()}).items():
        if other != kind:
            out.write_bytes(content)
            assert "exists and is not" in onward.refusal(*words(COMMANDS[kind], out)), other
            assert out.read_bytes() == content
    for content in (b"", outputs[kind]):
        out.write_bytes(content)
        onward.run(*words(COMMANDS[kind], out))


@pytest.mark.parametrize("name", ["out.csv", "out.geojson"])
def test_options_that_add_columns_leave_the_kind_as_it_is(onward, words, tmp_path, name):
    plan = "routes plan {town_model} --input {town}/test.csv -o {out}"
    for command in (COMMANDS["plans"], plan, COMMANDS["plans"]):
        onward.run(*words(command, tmp_path / name))
    assert "is a table of plans" in onward.refusal(*words(COMMANDS["scores"], tmp_path / name))


def test_vectors_replace_wider_ones_but_not_a_table_that_was_added_to(onward, words, tmp_path):
    out = tmp_path / "out.csv"
    out.write_text("item_id," + ",".join(f"v{i}" for i in range(300)) + "\n")
    onward.run(*words(COMMANDS["vectors"], out))
    out.write_text("item_id,v0,our_label\n")
    assert "also has the column our_label" in onward.refusal(*words(COMMANDS["vectors"], out))


SETS = {
    "sessions split {shop}/train.csv -o {out}": ["train.csv", "test.csv"],
    "routes split {town}/train.csv -o {out}": ["train.csv", "test.csv"],
    "routes network {town}/network -o {out}": [
        f"{name}.csv" for name in ("edges", "nodes", "forbidden_turns", "closed_roads", "profile")
    ],
}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("command", SETS)
def test_a_folder_with_one_foreign_table_stays_as_it_is(onward, words, tmp_path, command):
    for _ in range(2):
        onward.run(*words(command, tmp_path))
    for name in SETS[command]:
        own = (tmp_path / name).read_bytes()
        (tmp_path / name).write_text("edge_id,session_id,item_id,price\n")
        before = contents(tmp_path)
        assert "exists and is not" in onward.refusal(*words(command, tmp_path))
        assert contents(tmp_path) == before
        (tmp_path / name).write_bytes(own)


KILLER = """
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
static void count(void) { static int calls; if (++calls == atoi(getenv("KILL_AT"))) raise(SIGKILL); }
int unlink(const char* path) { count(); return syscall(SYS_unlinkat, -100, path, 0); }
int rename(const char* from, const char* to) {
  count();
  return syscall(SYS_renameat2, -100, from, -100, to, 0);
}
int linkat(int a, const char* from, int b, const char* to, int flags) {
  count();
  return syscall(SYS_linkat, a, from, b, to, flags);
}
"""


@pytest.mark.parametrize("command", SETS)
def test_a_kill_between_any_two_steps_leaves_no_mixed_set(onward, words, tmp_path, command):
    killer, old, out = tmp_path / "killer.so", tmp_path / "old", tmp_path / "out"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", killer], input=KILLER, text=True, check=True)
    onward.run(*words(command, old))
    for path in old.iterdir():
        path.write_bytes(path.read_bytes() + b"old")
    for step in range(1, 2 * len(SETS[command]) + 1):
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(old, out)
        onward.run(*words(command, out), status=-9, env={"LD_PRELOAD": str(killer), "KILL_AT": str(step)})
        left = contents(out)
        assert set(left) <= set(SETS[command])
        assert len({content.endswith(b"old") for content in left.values()}) <= 1
        onward.run(*words(command, out))
