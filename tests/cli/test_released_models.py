"""Models that earlier releases saved still open, and answer as they did.

Each folder in tests/fixtures holds tiny models of one format, trained on the demo's data, and what that
release answered. Never change one: a new format adds a folder.
"""

import csv
import json
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"


def entries_of(onward, command):
    """What a command lists in its JSON, or the rows that it writes."""
    if "-o" in command:
        return list(csv.DictReader(onward.run(*command).stdout.splitlines()))
    answer = onward.json(*command)
    return next(iter(answer.values())) + ([answer["central"]] if "central" in answer else [])


@pytest.mark.parametrize(
    "path", sorted(FIXTURES.glob("*/*answers.json")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_released_models_answer_as_they_did(onward, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    for command, expected in json.loads(path.read_text()).items():
        for entry, released in zip(entries_of(onward, command.split()), expected, strict=True):
            # An answer may gain keys.
            for key, value in released.items():
                if isinstance(value, int | float):
                    assert float(entry[key]) == pytest.approx(float(value), rel=1e-5, abs=1e-4), (
                        command,
                        key,
                    )
                else:
                    assert entry[key] == (value or ""), (command, key)


@pytest.mark.parametrize(("model", "kind"), [("shop_model", "shop"), ("town_model", "city")])
def test_the_format_written_today_has_fixtures(onward, request, model, kind):
    version = onward.json("info", request.getfixturevalue(model))["format_version"]
    assert any(FIXTURES.glob(f"format-{version}/{kind}-*.onward"))


def test_a_released_model_trains_further(onward, shop, tmp_path):
    old = FIXTURES / "format-1" / "shop-tuned.onward"
    trained = onward.json("sessions", "train", shop / "test.csv", "--from", old, "-o", tmp_path / "model")
    assert trained["items"] > onward.json("info", old)["items"]
