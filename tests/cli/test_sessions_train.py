import signal
import subprocess

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

SMALL = ["--dim", 24, "--batch", 64]


@pytest.mark.parametrize("recipe", ["tuned", "paper"])
@pytest.mark.parametrize("isa", ["ALL", "AVX2"])
def test_a_model_learns_the_shop(onward, shop, tmp_path, recipe, isa):
    model, env = tmp_path / "model", {"ONEDNN_MAX_CPU_ISA": isa}
    options = ["--recipe", recipe, "--epochs", 3, "--learning-rate", 0.01, *SMALL]
    trained = onward.json("sessions", "train", shop / "train.csv", "-o", model, *options, env=env)
    clicks = len((shop / "train.csv").read_text().splitlines()) - 1
    assert (trained["sessions"], trained["examples"], trained["epochs"]) == (4000, clicks - 4000, 3)
    assert ["validation" in stage for stage in trained["history"]] == [True, True, True, False]
    assert isa == "ALL" or "AVX-512" not in trained["backend"]
    assert [path.name for path in tmp_path.iterdir()] == ["model"]

    figures = onward.json("sessions", "evaluate", model, shop / "test.csv", env=env)
    assert figures["recall@20"] > 0.9
    assert figures["mrr@20"] > 0.5


def test_the_final_model_has_learned_from_the_newest_sessions(onward, tmp_path):
    older = [f"a{i % 40} a{(i + 1) % 40}" for i in range(4000)]
    (tmp_path / "log").write_text("\n".join(older + ["fresh arrival"] * 150))
    # The paper's batch and rate make too few and too small steps for so short a log.
    for recipe, options in [("tuned", []), ("paper", ["--batch", 16, "--learning-rate", 0.01])]:
        model = tmp_path / recipe
        trained = onward.json(
            "sessions", "train", tmp_path / "log", "-o", model, "--recipe", recipe, *options
        )
        assert trained["validation_examples"] > 150
        assert onward.json("sessions", "recommend", model, "fresh")["items"][0]["id"] == "arrival"


def test_the_seed_decides_the_model(onward, shop, tmp_path):
    def trained(seed):
        options = ["--seed", seed, "--epochs", 1, "--threads", 2, "--set", "negatives=100", *SMALL]
        onward.run("sessions", "train", shop / "train.csv", "-o", tmp_path / "model", *options)
        return load_file(tmp_path / "model")["embedding"].tobytes()

    assert trained(5) == trained(5) != trained(6)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_to_the_same_model(onward, shop, tmp_path, stop):
    model = tmp_path / "model"
    command = ["sessions", "train", shop / "train.csv", "-o", model, "--epochs", 15, *SMALL]
    onward.run(*command)
    unbroken = model.read_bytes()
    model.write_bytes(onward.earlier_model)

    with subprocess.Popen([onward.path, *map(str, command)], stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("epoch 2/15  loss"))
        process.send_signal(stop)
        assert process.wait() != 0
    assert model.read_bytes() == onward.earlier_model
    assert onward.json("sessions", "recommend", f"{model}.checkpoint", "tent-pro")["items"]
    checkpoint = (tmp_path / "model.checkpoint").read_bytes()

    log = onward.run(*command).stderr
    assert "resuming" in log and "epoch 2/15  loss" not in log
    assert model.read_bytes() == unbroken

    (tmp_path / "model.checkpoint").write_bytes(checkpoint)
    assert "starts afresh" in onward.run(*command, "--learning-rate", 0.001).stderr


def test_training_further_keeps_old_items_and_adds_new_ones(onward, shop, shop_model, tmp_path):
    log = (shop / "test.csv").read_text().replace("mat-classic", "hammock")
    (tmp_path / "later.csv").write_text(log)
    model = tmp_path / "model"
    trained = onward.json("sessions", "train", tmp_path / "later.csv", "--from", shop_model, "-o", model)
    assert trained["items"] == onward.json("info", shop_model)["items"] + 1

    def best(*session):
        return onward.json("sessions", "recommend", model, *session)["items"]

    assert "hammock" in [item["id"] for item in best("tent-classic", "sleeping-bag-classic")]
    assert "Pro sleeping bag" in [item["title"] for item in best("tent-pro")[:2]]
    further = ["sessions", "train", tmp_path / "later.csv", "--from", shop_model, "-o", model]
    assert "keeps its shape" in onward.refusal(*further, "--dim", 7)
    assert "recipe tuned" in onward.refusal(*further, "--recipe", "paper")


# With Adam's usual epsilon they move by 0.8 and 0.08 of their length.
@pytest.mark.parametrize(("recipe", "most"), [("tuned", 0.5), ("paper", 0.05)])
def test_training_further_moves_absent_items_little(onward, tmp_path, recipe, most):
    for name, kinds in [("old", "ab"), ("new", "b")]:
        sessions = [f"{kind}{i % 400} {kind}{(i + 1) % 400}" for i in range(8000) for kind in kinds]
        (tmp_path / name).write_text("\n".join(sessions))
    onward.run("sessions", "train", tmp_path / "old", "-o", tmp_path / "before", "--recipe", recipe, *SMALL)
    onward.run("sessions", "train", tmp_path / "new", "-o", tmp_path / "after", "--from", tmp_path / "before")
    old, new = load_file(tmp_path / "before"), load_file(tmp_path / "after")
    absent = old["items.ids.values"][old["items.ids.offsets"][:-1]] == ord("a")
    before, after = old["embedding"][absent], new["embedding"][absent]
    assert np.linalg.norm(after - before) < most * np.linalg.norm(before)
    assert "a8" in [
        item["id"] for item in onward.json("sessions", "recommend", tmp_path / "after", "a7")["items"]
    ]


def test_the_safetensors_package_opens_a_model(onward, shop_model):
    info = onward.json("info", shop_model)
    with safe_open(shop_model, "numpy") as file:
        assert file.metadata()["version"] == str(info["format_version"])
        assert file.get_tensor("embedding").shape == (info["items"], info["settings"]["dim"])
    assert "epoch 1/" in onward.run("info", shop_model).stdout


@pytest.mark.parametrize(
    ("log", "options", "cause"),
    [
        (None, [], "No such file"),
        ("", [], "empty"),
        ("a\nb\n", ["--format", "lines"], "two clicks"),
        ("session_id,item_id,time\n" + "1,a,soon\n" * 20, [], "soon"),
        ("a b c\nb c a d\n", ["--recipe", "paper", "--learning-rate", 1e30], "NaN"),
        ("a b c\nb c a d\n", ["--epochs", 0], "epochs must be"),
        ("a b c\nb c a d\n", ["--set", "stepz=2"], "no setting 'stepz'"),
    ],
)
def test_bad_input_is_named_and_harms_no_model(onward, tmp_path, log, options, cause):
    if log is not None:
        (tmp_path / "log").write_text(log)
    (tmp_path / "model").write_bytes(onward.earlier_model)
    assert cause in onward.refusal("sessions", "train", tmp_path / "log", "-o", tmp_path / "model", *options)
    assert (tmp_path / "model").read_bytes() == onward.earlier_model


def test_the_output_is_checked_before_the_log_is_read(onward, shop, tmp_path):
    assert "cannot write" in onward.refusal("sessions", "train", "absent", "-o", tmp_path / "no" / "model")
    assert "also an input" in onward.refusal("sessions", "train", shop / "test.csv", "-o", shop / "test.csv")


def test_a_cut_off_or_foreign_model_is_refused(onward, shop_model, tmp_path):
    (tmp_path / "cut").write_bytes(shop_model.read_bytes()[:-100])
    save_file({"weight": np.zeros(3)}, tmp_path / "foreign")
    assert "cut off" in onward.refusal("sessions", "recommend", tmp_path / "cut", "a")
    assert "another program" in onward.refusal("info", tmp_path / "foreign")


def test_a_log_is_never_replaced_by_the_model(onward, shop, tmp_path):
    log = tmp_path / "log"
    log.write_text("a b c\nb c d\n")
    assert "is not a session model" in onward.refusal("sessions", "train", "-o", log, shop / "test.csv")
    with log.open() as file:
        done = subprocess.run(
            [onward.path, "sessions", "train", "-", "-o", log], stdin=file, capture_output=True
        )
    assert b"also an input" in done.stderr
    assert log.read_text() == "a b c\nb c d\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--dim", -3], "-3 is negative"), (["--set", "colour=1"], "colour"), (["--device", "tpu"], "tpu")],
)
def test_wrong_settings_are_refused_before_the_log_is_read(onward, tmp_path, options, cause):
    assert cause in onward.refusal(
        "sessions", "train", tmp_path / "absent", "-o", tmp_path / "model", *options
    )


def test_slips_are_named(onward, shop_model, tmp_path):
    assert "one of: sessions, routes" in onward.refusal("train", "log")
    assert "one of: train, add, evaluate" in onward.refusal("sessions")
    assert "is a model, not a table" in onward.refusal("sessions", "check", shop_model)
    (tmp_path / "log").write_text("tent-nordic novelty\n")
    told = onward.run(
        "sessions", "train", tmp_path / "log", "--from", shop_model, "-o", tmp_path / "model"
    ).stderr
    assert "New items: 1. They have no title" in told


def test_a_bad_setting_is_named_as_it_was_given(onward, shop, tmp_path):
    command = ["sessions", "train", shop / "train.csv", "-o", tmp_path / "model"]
    assert "error: --learning-rate must" in onward.refusal(*command, "--learning-rate", -1)
    assert "error: learning_rate must" in onward.refusal(*command, "--set", "learning_rate=-1")


def test_what_a_model_does_not_recognise_in_a_log_is_named(onward, tmp_path):
    def log(name, second, event):
        rows = (f"{n // 3},p{n % 7},{1_700_000_040 + 600 * n + second},{event}\n" for n in range(90))
        (tmp_path / name).write_text("session_id,item_id,time,event_type\n" + "".join(rows))
        return tmp_path / name

    model, cut = tmp_path / "model", log("cut", 0, "wish")
    onward.run("sessions", "train", log("exact", 17, "view"), "--dim", 4, "-o", model)
    assert onward.json("sessions", "evaluate", model, cut)["unknown_event_types"] == ["wish"]
    summary = onward.json("sessions", "recommend", model, "--input", cut, "-o", tmp_path / "top.csv")
    assert summary["unknown_event_types"] == ["wish"]
    further = ["--from", model, "-o", tmp_path / "further"]
    assert "count twice" in onward.run("sessions", "train", cut, *further).stderr
    assert "count twice" not in onward.run("sessions", "train", tmp_path / "exact", *further).stderr
