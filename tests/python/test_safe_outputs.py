"""Python passes the same guard and gate as the command."""

import logging

import pytest

import onward as ow

RING = [[f"p{(start + step) % 40}" for step in range(4)] for start in range(600)]
QUIET = {"dim": 16, "progress": False}


@pytest.fixture(scope="module")
def good():
    return ow.SessionModel.train(RING, **QUIET)


def test_no_table_is_replaced(good, tmp_path):
    table = tmp_path / "train.csv"
    table.write_text("name,price\n")
    for write in (good.save, good.export_onnx, lambda path: ow.split_sessions(RING, path.parent)):
        with pytest.raises(ValueError, match="exists and is not"):
            write(table)
        assert list(tmp_path.iterdir()) == [table] and table.read_text() == "name,price\n"
    for _ in range(2):
        good.export_onnx(tmp_path / "model.onnx")


def test_a_poor_model_is_saved_only_by_force(good, tmp_path):
    path, poor = tmp_path / "model", ow.SessionModel.train(RING[:1], **QUIET)
    good.save(path)
    with pytest.raises(ValueError, match="only 4 clicks"):
        poor.save(path)
    with pytest.raises(ValueError, match="only 4 clicks"):
        ow.SessionModel.train(RING[:1], output=path, **QUIET)
    assert [ow.load(file).info["items"] for file in (path, f"{path}.rejected")] == [40, 4]
    poor.save(path, force=True)
    assert ow.load(path).info["items"] == 4


def test_a_diverged_model_is_returned_only_by_force():
    with pytest.raises(ValueError, match="diverged"):
        ow.SessionModel.train(RING, learning_rate=1000, **QUIET)
    assert "diverged" in ow.SessionModel.train(RING, learning_rate=1000, force=True, **QUIET).summary


def test_learned_data_is_a_warning_and_new_items_are_not(good, caplog):
    with caplog.at_level(logging.WARNING):
        assert ow.SessionModel.train([["p1", "new"]], start_from=good, **QUIET).summary["new_items"] == 1
        assert "New items" not in caplog.text
        assert good.evaluate(RING)["learned_share"] == 1
        assert "The model learned from all" in caplog.text
