import json
import pickle
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import onward as ow

QUICK = {"epochs": 2, "dim": 8, "progress": False, "threads": 1}
SESSION = ["tent-nordic", "mat-nordic"]


def test_a_dataset_gives_the_models_that_its_log_gives(shop, shop_model, tmp_path):
    log = shutil.copy(shop / "test.csv", tmp_path)
    dataset = ow.SessionDataset(log, items=shop / "items.csv")
    with pytest.raises(ow.InputError, match="is also an input"):
        ow.SessionModel.train(dataset, output=log, **QUICK)
    (tmp_path / "test.csv").unlink()

    further = {"start_from": shop_model, "dim": None}
    for number, changes in enumerate([{}, {"recipe": "paper"}, further, {"seed": 2}]):
        ours, theirs, options = tmp_path / f"ours{number}", tmp_path / f"theirs{number}", QUICK | changes
        model = ow.SessionModel.train(dataset, output=ours, **options)
        ow.SessionModel.train(shop / "test.csv", items=shop / "items.csv", output=theirs, **options)
        assert ours.read_bytes() == theirs.read_bytes()
        assert model.recommend(SESSION) == ow.load(ours).recommend(SESSION)
    # The model also has the catalogue's items that the log lacks.
    assert model.summary["items"] == 300 > dataset.info["items"]
    assert dataset.info | {"items": 300} == {name: model.summary[name] for name in dataset.info}
    with pytest.raises(ValueError, match="read already"):
        ow.SessionModel.train(dataset, min_count=2)


def test_threads_may_share_a_dataset(shop):
    dataset = ow.SessionDataset(shop / "test.csv")

    def answers(seed):
        return ow.SessionModel.train(dataset, seed=seed, **QUICK).recommend(SESSION)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(answers, range(3))) == [answers(seed) for seed in range(3)]


@pytest.fixture(params=["sessions", "routes"])
def train(request, shop, town):
    if request.param == "sessions":
        kind, dataset = ow.SessionModel, ow.SessionDataset(shop / "test.csv")
    else:
        kind, dataset = ow.RouteModel, ow.RouteDataset(town / "train.csv", town / "network")
    return lambda **options: kind.train(dataset, **QUICK | options)


def test_training_needs_no_file(train, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    train()
    assert not list(tmp_path.iterdir())


def test_a_callback_gets_typed_results_and_may_stop_the_run(train, tmp_path):
    heard = []

    def until_second(result):
        heard.append(result)
        return ow.STOP if result.epoch == 2 else True

    model = train(epochs=4, on_epoch=until_second, output=tmp_path / "model")
    assert [(result.epoch, result.stage) for result in heard] == [(1, "epoch 1/4"), (2, "epoch 2/4")]
    assert model.history == heard == pickle.loads(pickle.dumps(model)).history
    for result, record in zip(model.history, model.summary["history"], strict=False):
        assert isinstance(result, ow.EpochResult) and result.seconds > 0
        assert (result.loss, result.validation) == (record["loss"], record["validation"])
    assert json.loads(json.dumps(heard)) == heard
    assert model.summary["epochs"] == 2
    assert [file.name for file in tmp_path.iterdir()] == ["model"]
    assert ow.load(tmp_path / "model").info == model.info


def test_a_diverged_model_is_refused_with_no_file_too(train):
    with pytest.raises(ow.InputError, match="diverged"):
        train(learning_rate=1000)


def test_a_route_model_from_memory_answers_as_its_file_does(town, tmp_path):
    model = ow.RouteModel.train(town / "train.csv", town / "network", output=tmp_path / "model", **QUICK)
    loaded = ow.load(tmp_path / "model", threads=1)
    assert model.evaluate(town / "test.csv") == loaded.evaluate(town / "test.csv")
    assert model.score(town / "test.csv") == loaded.score(town / "test.csv")
    model.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "model").read_bytes()


def test_a_resumed_run_has_the_whole_history(shop, tmp_path):
    def abandon(result):
        if result.epoch == 2:
            raise TimeoutError

    options = QUICK | {"epochs": 3, "output": tmp_path / "model"}
    with pytest.raises(TimeoutError):
        ow.SessionModel.train(shop / "train.csv", on_epoch=abandon, **options)
    resumed = ow.SessionModel.train(shop / "train.csv", **options).history
    unbroken = ow.SessionModel.train(shop / "train.csv", **options).history
    assert resumed[0].seconds == 0
    assert [result | {"seconds": 0} for result in resumed] == [result | {"seconds": 0} for result in unbroken]
