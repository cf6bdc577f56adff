"""Data frames, Arrow types, lists and Parquet all give the clicks that a CSV file would."""

import json
import uuid
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import onward as ow


@pytest.fixture
def clicks_of(tmp_path):
    """The clicks as the engine has read them: "session item time", in order."""

    def read(log, **options):
        ow.split_sessions(log, tmp_path / "split", test_fraction=0.5, **options)
        parts = [pd.read_csv(tmp_path / "split" / name, dtype=str) for name in ["train.csv", "test.csv"]]
        return [" ".join(row) for part in parts for row in part.to_numpy()]

    return read


@pytest.fixture(scope="module")
def frame(shop):
    return pd.read_csv(shop / "train.csv", parse_dates=["timestamp"])


def sliced_in_chunks(frame):
    table = pa.Table.from_pandas(pd.concat([frame.tail(3), frame]), preserve_index=False).slice(3)
    return pa.RecordBatchReader.from_batches(table.schema, table.to_batches(5001))


def nested(frame):
    return (
        pl.from_pandas(frame)
        .group_by("session_id", maintain_order=True)
        .agg(events=pl.struct("item_id", "timestamp"))
    )


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame.sample(frac=1, random_state=1),
        lambda frame: frame.astype({"session_id": "category", "item_id": object}),
        lambda frame: frame.set_index("session_id"),
        lambda frame: frame.set_index("timestamp").rename_axis(None),
        lambda frame: frame.assign(
            timestamp=frame["timestamp"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
        ),
        lambda frame: frame.assign(note=[object()] * len(frame)),
        lambda frame: [frame[:5000], frame[5000:]],
        lambda frame: frame.to_dict("records"),
        lambda frame: frame.to_dict("list"),
        lambda frame: pl.from_pandas(frame).lazy(),
        lambda frame: pl.from_pandas(frame).cast({"item_id": pl.Categorical}),
        lambda frame: pl.from_pandas(frame).select("timestamp", click=pl.struct("session_id", "item_id")),
        sliced_in_chunks,
        nested,
    ],
)
def test_each_form_gives_the_clicks_of_the_file(shop, frame, clicks_of, form):
    assert clicks_of(form(frame)) == clicks_of(shop / "train.csv")


@pytest.mark.parametrize(
    ("values", "ids"),
    [
        (pa.array([-1, 127], pa.int8()), ["-1", "127"]),
        (pa.array([0, 2**32 - 1], pa.uint32()), ["0", "4294967295"]),
        (pa.array([1, 2**64 - 1], pa.uint64()), ["1", "18446744073709551615"]),
        ([1e15, float("nan"), None, 7.0, 0.5], ["1000000000000000", "7", "0.5"]),
        (pa.array([Decimal(12), Decimal("-0.05")], pa.decimal128(38, 9)), ["12", "-0.05"]),
        (pa.array([b"007", "é".encode()], pa.large_binary()), ["007", "é"]),
        (
            pa.array([uuid.UUID(int=i).bytes for i in (1, 255)], pa.binary(16)),
            [str(uuid.UUID(int=i)) for i in (1, 255)],
        ),
        (["85123A", 22423, None, 7.0], ["85123A", "22423", "7"]),
        ([["a b", None, 'c"d\\', "e,]"], None, [], ["null"]], ["a b", 'c"d\\', "e,]"]),
        (pa.array([[1, 2], [3, 4], [5, 6]], pa.list_(pa.int16(), 2))[1:], ["3", "4", "5", "6"]),
    ],
)
def test_ids_of_each_type_become_their_text(values, ids):
    log = {"session_id": [1] * len(values), "item_id": values}
    model = ow.SessionModel.train(log, epochs=1, dim=4, progress=False)
    assert model.items()["item_id"].to_pylist() == ids


@pytest.mark.parametrize(
    ("columns", "first"),
    [
        ({"time": [date(2024, 3, 2), date(2024, 3, 1)]}, "2024-03-01T00:00:00Z"),
        ({"time": pa.array([2, 1], pa.timestamp("ns"))}, "1970-01-01T00:00:00.000000001Z"),
        (
            {"time": pa.array([datetime(2024, 3, 2), datetime(2024, 3, 1)], pa.timestamp("s"))},
            "2024-03-01T00:00:00Z",
        ),
        ({"date": [date(2024, 3, 1)] * 2, "time": [time(10), time(9, 30)]}, "2024-03-01T09:30:00Z"),
        ({"time": [timedelta(seconds=10), timedelta(seconds=1.5)]}, "1970-01-01T00:00:01.5Z"),
    ],
)
def test_times_of_each_type_keep_their_order(clicks_of, columns, first):
    assert clicks_of({"session_id": ["a", "b"], "item_id": ["x", "y"], **columns})[0] == f"b y {first}"


def test_lists_of_sessions_are_lines(frame, model, tmp_path):
    sessions = frame.groupby("session_id", sort=False)["item_id"].agg(list).head(50)
    (tmp_path / "lines").write_text("".join(" ".join(session) + "\n" for session in sessions))
    expected = model.recommend_batch(tmp_path / "lines")
    assert model.recommend_batch(list(sessions)) == expected
    by_series = model.recommend_batch(sessions)
    assert by_series["item_id"] == expected["item_id"]
    assert by_series["session_id"][0].as_py() == "s0"


def test_a_bad_row_is_named(frame, caplog):
    frame = frame.copy()
    frame.loc[4999, "session_id"] = None
    assert ow.check_sessions(frame)["clicks"] == len(frame) - 1
    assert "the DataFrame, row 5000: session_id is empty" in caplog.text


def test_parquet_files_and_folders(shop, frame, clicks_of, tmp_path):
    expected = clicks_of(shop / "train.csv")
    frame.to_parquet(tmp_path / "log", row_group_size=3000)
    assert clicks_of(tmp_path / "log") == expected
    frame.assign(day=frame["timestamp"].dt.day).to_parquet(tmp_path / "days", partition_cols=["day"])
    (tmp_path / "days" / "_SUCCESS").touch()
    assert clicks_of(tmp_path / "days") == expected

    table = pa.table({"session_id": ["007", "7"], "item_id": ["x", "y"], "time": [1, 2]})
    pq.write_to_dataset(table, tmp_path / "ids", ["session_id"])
    assert [click.split()[0] for click in clicks_of(tmp_path / "ids")] == ["007", "7"]


def test_parquet_parts_are_read_in_the_order_of_their_numbers(clicks_of, tmp_path):
    (tmp_path / "parts").mkdir()
    for part in range(12):
        table = pa.table({"session_id": ["s", f"t{part}"], "item_id": [f"i{part}", "x"]})
        pq.write_table(table, tmp_path / "parts" / f"part-{part}.parquet")
    clicks = [click.split()[1] for click in clicks_of(tmp_path / "parts") if click.startswith("s ")]
    assert clicks == [f"i{part}" for part in range(12)]


def test_the_packages_command_reads_parquet(onward, python, shop, frame, tmp_path):
    log = tmp_path / "log.parquet"
    frame.to_parquet(log)
    summary = json.loads(python("-m", "onward", "sessions", "check", log, "--json"))
    assert summary == onward.json("sessions", "check", shop / "train.csv")
    assert "the onward command that pip installs" in onward.refusal("sessions", "check", log)
    assert "has no column" in python("-m", "onward", "sessions", "check", log, "--item", "x", status=2)

    log.write_bytes(log.read_bytes()[:-100])
    assert f"error: cannot read {log}" in python("-m", "onward", "sessions", "check", log, status=2)


def test_shapes_and_ids_that_would_be_misread_are_refused():
    frame = pd.DataFrame({"session_id": [1, 1, 2, 2], "item_id": [1, 2, 2, 3]})
    model = ow.SessionModel.train(frame)
    with pytest.raises(ValueError, match="too large"):
        ow.SessionModel.train(frame.assign(item_id=[2**60, 2**60 + 1, None, 5]))
    with pytest.raises(ValueError, match="events or sessions"):
        ow.SessionModel.train(frame.to_numpy())
    for session in [frame, [[1, 2], [3]]]:
        with pytest.raises(TypeError, match="expected"):
            model.recommend(session)
    answers = model.recommend_batch(pd.Series([[1], [2], [3]], index=[30, 10, 20]), 1)
    assert answers["session_id"].to_pylist() == ["30", "10", "20"]
