import csv
import errno

import numpy as np
import pandas as pd
import pytest

import onward as ow

SESSION = ["tent-nordic", "sleeping-bag-nordic"]
QUICK = {"epochs": 1, "dim": 16, "progress": False}


def pairs(answer):
    return [(item["id"], item["score"]) for item in answer["items"]]


def test_training_gives_the_commands_model(shop, shop_model, tmp_path):
    trained = ow.SessionModel.train(pd.read_csv(shop / "train.csv"), items=pd.read_csv(shop / "items.csv"))
    trained.save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == shop_model.read_bytes()
    assert trained.recommend(SESSION) == ow.load(shop_model).recommend(SESSION)
    assert trained.summary["sessions"] == 4000
    assert repr(trained).startswith(f"<SessionModel: {trained.summary['items']} items, dim")


def test_queries_give_the_commands_answers(onward, shop, shop_model, model):
    asked = onward.json("sessions", "recommend", shop_model, *SESSION, "nothing")
    answer = model.recommend([*SESSION, "nothing"])
    assert (answer, answer.unknown, answer.fallback) == (pairs(asked), ["nothing"], False)
    assert model.recommend([]).fallback

    options = ["-k", 5, "--exclude-seen", "--category", "camping", "--block", "mat-nordic"]
    asked = onward.json("sessions", "recommend", shop_model, *SESSION, *options)
    assert model.recommend(
        SESSION, 5, exclude_seen=True, categories=["camping"], block={"mat-nordic"}
    ) == pairs(asked)
    assert model.recommend(SESSION, allow=[]) == []
    assert model.similar(SESSION[0]) == pairs(onward.json("sessions", "similar", shop_model, SESSION[0]))
    test, train = shop / "test.csv", shop / "train.csv"
    assert model.evaluate(test, baselines=train) == onward.json(
        "sessions", "evaluate", shop_model, test, "--baselines", train
    )
    assert ow.info(shop_model) == onward.json("info", shop_model)
    assert ow.check_sessions(test) == onward.json("sessions", "check", test)


def test_tables_hold_what_the_command_writes(onward, shop, shop_model, model, tmp_path):
    onward.run("sessions", "recommend", shop_model, "--input", shop / "test.csv", "-o", tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv", dtype={"rank": "int32", "score": "float32"})
    assert model.recommend_batch(shop / "test.csv").to_pylist() == written.to_dict("records")

    onward.run("sessions", "vectors", shop_model, "-o", tmp_path / "vectors.csv")
    rows = list(csv.reader((tmp_path / "vectors.csv").read_text().splitlines()))[1:]
    assert model.items()["item_id"].to_pylist() == [row[0] for row in rows]
    assert np.array_equal(model.item_vectors(), np.array([row[1:] for row in rows], np.float32))
    assert "Nordic tent" in model.items()["title"].to_pylist()

    onward.run("sessions", "split", shop / "train.csv", "-o", tmp_path / "a", "--test-from", "2024-03-03")
    ow.split_sessions(shop / "train.csv", tmp_path / "b", test_from=pd.Timestamp("2024-03-03"))
    assert (tmp_path / "a/test.csv").read_text() == (tmp_path / "b/test.csv").read_text()


def test_numbers_are_ids_too():
    model = ow.SessionModel.train([[1, 2, "007"], [2, "007", 7]] * 20, **QUICK)
    assert model.items()["item_id"].to_pylist() == ["1", "2", "007", "7"]
    assert model.recommend(np.array([1, 2])) == model.recommend([1.0, "2"]) == model.recommend(["1", "2"])


def test_a_model_trains_further_and_stays_as_it_was(model):
    before = model.recommend(SESSION)
    further = ow.SessionModel.train([[*SESSION, "new"]] * 50, start_from=model, progress=False)
    assert further.info["items"] == further.items().num_rows == model.info["items"] + 1
    assert model.recommend(SESSION) == before


def test_the_callback_hears_each_epoch_and_may_stop_a_run_that_then_resumes(shop, tmp_path, capsys):
    records = []
    options = {"epochs": np.int64(3), "dim": 16}
    unbroken = ow.SessionModel.train(shop / "train.csv", on_epoch=records.append, **options)
    assert [record["epoch"] for record in records] == [1, 2, 3]
    assert 0 < records[0]["validation"]["mrr@20"] < 1
    assert "epoch 3/3  loss" in capsys.readouterr().err

    def prune(record):
        if record["epoch"] == 2:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        ow.SessionModel.train(shop / "train.csv", output=tmp_path / "model", on_epoch=prune, **options)
    records.clear()
    ow.SessionModel.train(shop / "train.csv", output=tmp_path / "model", on_epoch=records.append, **options)
    assert records[0]["epoch"] > 1
    assert ow.load(tmp_path / "model").recommend(SESSION) == unbroken.recommend(SESSION)


def test_mistakes_raise_the_commands_messages(onward, model, tmp_path):
    log = tmp_path / "log.csv"
    with pytest.raises(FileNotFoundError) as missing:
        ow.SessionModel.train(log)
    assert missing.value.errno == errno.ENOENT
    assert missing.value.strerror in onward.refusal("sessions", "check", log)

    log.write_text("session_id,colour\n1,red\n")
    with pytest.raises(ValueError) as bad:
        ow.SessionModel.train(log)
    assert str(bad.value).replace("`item`", "--item") in onward.refusal("sessions", "check", log)
    assert (bad.value.kind, bad.value.option) == ("bad_value", "item")

    for error, message, call in [
        (ValueError, "not an Onward model", lambda: ow.load(log)),
        (ValueError, "is also an input", lambda: ow.SessionModel.train(log, output=log)),
        (ValueError, "dim must be", lambda: ow.SessionModel.train([SESSION], dim=0)),
        (ValueError, "threads", lambda: ow.SessionModel.train([SESSION], threads=-1)),
        (ValueError, "empty", lambda: ow.SessionModel.train([])),
        (ValueError, "events or sessions", lambda: ow.SessionModel.train([("s1", "a"), ("s1", "b")])),
        (ValueError, "k must be from 1", lambda: model.recommend(SESSION, k=0)),
        (ValueError, "no item 'x'", lambda: model.similar("x")),
        (TypeError, "list of ids", lambda: model.recommend("tent-nordic")),
        (TypeError, '"sesion"', lambda: ow.check_sessions(log, sesion="id")),
        (TypeError, "not int", lambda: ow.check_sessions(3)),
        (OSError, "cannot write", lambda: model.save(tmp_path / "absent" / "model")),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_reports_hold_the_figures(shop, tmp_path):
    page = tmp_path / "report.html"
    model = ow.SessionModel.train(shop / "test.csv", report=page, **QUICK)
    assert str(model.summary["history"][0]["loss"]) in page.read_text()
    assert str(model.evaluate(shop / "test.csv", report=page)["mrr@20"]) in page.read_text()
