import csv
import random
from collections import Counter

import pytest


def sessions_in(path):
    sessions = {}
    with open(path, newline="") as file:
        for row in csv.DictReader(file):
            sessions.setdefault(row["session_id"], []).append(row["item_id"])
    return sessions


def test_check_reads_standard_input_and_tells_what_it_chose(onward):
    log = "Visit ID;SKU;Date\n1;a;2024-03-01\n1;b;soon\n2;a;2024-03-02\n"
    said = onward.run("sessions", "check", "-", stdin=log).stderr
    assert "session: Visit ID, item: SKU, time: Date" in said
    assert 'standard input, line 3: Date "soon" is not a time' in said
    summary = onward.json("sessions", "check", "-", stdin=log)
    assert (summary["rows"], summary["clicks"], summary["skipped"]) == (3, 2, {"bad_rows": 1})
    assert "too many" in onward.refusal("sessions", "check", "-", "--max-bad-rows", 0, stdin=log)


def test_split_repeats_the_usual_preparation(onward, tmp_path):
    rng = random.Random(1)
    days = {str(name): 1 + name // 20 for name in range(600)}
    raw = {
        name: [str(rng.randrange(200) + 5 * day) for _ in range(rng.randint(1, 5))]
        for name, day in days.items()
    }
    rows = [
        f"{name};{item};{i};2016-05-{days[name]:02}\n" for name in raw for i, item in enumerate(raw[name])
    ]
    rng.shuffle(rows)
    (tmp_path / "log.csv").write_text("session_id;item_id;timeframe;eventdate\n" + "".join(rows))

    def keeping(sessions, items):
        kept = {name: [item for item in clicks if item in items] for name, clicks in sessions.items()}
        return {name: clicks for name, clicks in kept.items() if len(clicks) > 1}

    counts = Counter(item for clicks in raw.values() if len(clicks) > 1 for item in clicks)
    common = keeping(raw, {item for item, count in counts.items() if count >= 5})
    train = {name: clicks for name, clicks in common.items() if days[name] <= 23}
    known = {item for clicks in train.values() for item in clicks}
    test = keeping({name: clicks for name, clicks in common.items() if days[name] > 23}, known)

    options = ["--test-days", 7, "--min-count", 5, "--min-length", 2, "--known-items"]
    summary = onward.json("sessions", "split", tmp_path / "log.csv", "-o", tmp_path / "all", *options)
    assert list(sessions_in(tmp_path / "all/train.csv").items()) == list(train.items())
    assert sessions_in(tmp_path / "all/test.csv") == test
    left_out = summary["clicks_left_out"]
    assert len(left_out) == 3
    assert summary["train"]["clicks"] + summary["test"]["clicks"] + sum(left_out.values()) == len(rows)

    part = onward.json(
        "sessions", "split", tmp_path / "log.csv", "-o", tmp_path / "part", *options, "--train-fraction", 0.25
    )
    assert 0 <= part["train"]["examples"] - summary["train"]["examples"] / 4 < 4
    assert list(sessions_in(tmp_path / "part/train.csv")) == list(train)[-part["train"]["sessions"] :]


def test_a_split_can_be_split_again_with_ids_as_written(onward, tmp_path):
    ids = ["007", 'a,"b"', " c ", "-4", "é;"]
    with open(tmp_path / "log.csv", "w", newline="") as file:
        rows = [(f"s {day}", item, f"2024-03-0{day}") for day in (1, 2, 3) for item in ids]
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([("session", "item", "date"), *rows])
    onward.run("sessions", "split", tmp_path / "log.csv", "-o", tmp_path / "a", "--test-from", "2024-03-03")
    onward.run("sessions", "split", tmp_path / "a/train.csv", "-o", tmp_path / "b", "--test-days", 1)
    found = [sessions_in(tmp_path / name) for name in ("b/train.csv", "b/test.csv", "a/test.csv")]
    assert found == [{"s 1": ids}, {"s 2": ids}, {"s 3": ids}]


@pytest.mark.parametrize(
    ("log", "options", "cause"),
    [
        ("a b\nc d\n", ["--test-days", 1], "no times"),
        ("a b\n", [], "training set would be empty"),
        ("a b\nc d\n", ["--known-items"], "no session in the test set"),
        ("session,item,date\n1,a,2024-03-01\n", ["--test-from", "2025-01-01"], "end from 2024-03-01"),
        ("session,item,date\n1,a,2024-03-01\n", ["--test-from", "May"], "is not a time"),
    ],
)
def test_split_refuses_and_writes_nothing(onward, tmp_path, log, options, cause):
    assert cause in onward.refusal("sessions", "split", "-", "-o", tmp_path, *options, stdin=log)
    assert not list(tmp_path.iterdir())


def test_split_never_replaces_its_input(onward, tmp_path):
    (tmp_path / "train.csv").write_text("a b\nc d\n")
    assert "also an input" in onward.refusal("sessions", "split", tmp_path / "train.csv", "-o", tmp_path)


def test_lists_of_items_go_by_their_session_s_start(onward, shop_model, tmp_path):
    (tmp_path / "log").write_text(
        "session_id,items,session_start,first_seen\n"
        "late,a b,2024-03-02,2024-01-01\n"
        "early,c d,2024-03-01,2024-01-02\n"
    )
    onward.run(
        "sessions", "recommend", shop_model, "--input", tmp_path / "log", "-o", tmp_path / "out", "-k", 1
    )
    assert [row.split(",")[0] for row in (tmp_path / "out").read_text().split()[1:]] == ["early", "late"]


def test_no_id_reaches_a_spreadsheet_as_a_formula(onward, tmp_path):
    (tmp_path / "log").write_text("=SUM(1) @a -5\n" * 20)
    onward.run("sessions", "split", tmp_path / "log", "-o", tmp_path / "split")
    assert sessions_in(tmp_path / "split/train.csv")["1"] == ["'=SUM(1)", "'@a", "-5"]
    read_back = onward.json("sessions", "check", tmp_path / "split/train.csv")
    assert list(read_back["top_items"]) == ["=SUM(1)", "@a", "-5"]
