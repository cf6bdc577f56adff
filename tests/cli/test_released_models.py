"""Models that earlier releases saved still open, and answer as they did.

Each folder in tests/fixtures holds tiny models of one format, trained on the demo's data, and what that
release answered. Never change one: a new format adds a folder.
"""

import json
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_released_models_answer_as_they_did(onward, name, monkeypatch):
    monkeypatch.chdir(FIXTURES / name)
    for command, expected in json.loads(Path("answers.json").read_text()).items():
        answer = onward.json(*command.split())
        entries = answer["items" if command.startswith("sessions") else "edges"]
        assert entries == [pytest.approx(entry, abs=1e-4) for entry in expected], command


def test_the_format_written_today_has_fixtures(onward, shop_model):
    assert (FIXTURES / f"format-{onward.json('info', shop_model)['format_version']}").is_dir()


def test_a_released_model_trains_further(onward, shop, tmp_path):
    old = FIXTURES / "format-1" / "shop-tuned.onward"
    trained = onward.json("sessions", "train", shop / "test.csv", "--from", old, "-o", tmp_path / "model")
    assert trained["items"] > onward.json("info", old)["items"]
