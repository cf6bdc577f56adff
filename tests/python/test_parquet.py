import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import onward


def read(data, folder, **options):
    """The rows of a log as the engine understands them."""
    onward.split_sessions(data, folder / "split", test_fraction=1e-9, **options)
    files = [(folder / "split" / name).read_text().split()[1:] for name in ("train.csv", "test.csv")]
    return files[0] + files[1]


def write_parts(folder, *parts):
    folder.mkdir()
    for number, part in enumerate(parts):
        pq.write_table(pa.table(part), folder / f"part-{number}.parquet")
    return folder


def test_parts_that_differ_in_type_keep_their_ids(tmp_path):
    log = write_parts(
        tmp_path / "log",
        {"session_id": [1], "item_id": [2**60 + 1], "note": [None], "extra": [[1]]},
        {"session_id": [2], "item_id": ["007"], "note": ["x"], "extra": ["y"]},
        {"session_id": [3.0], "item_id": [4006381333931.0], "later": [True]},
    )
    assert read(log, tmp_path) == [f"1,{2**60 + 1}", "2,007", "3,4006381333931"]


def test_a_delta_table_is_refused(tmp_path):
    log = write_parts(tmp_path / "log", {"session_id": [1, 2], "item_id": ["a", "b"]})
    (log / "_delta_log").mkdir()
    with pytest.raises(ValueError, match="Delta Lake"):
        read(log, tmp_path)


def test_polars_partitions_and_objects_are_read(tmp_path):
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame({"session_id": [1, 2], "item_id": ["a", "007"], "shop": [5, 6]})
    frame.write_parquet(tmp_path / "log", partition_by="shop")
    assert read(tmp_path / "log", tmp_path) == ["1,a", "2,007"]
    objects = frame.with_columns(pl.Series("item_id", ["a", "007"], dtype=pl.Object))
    assert read(objects, tmp_path) == ["1,a", "2,007"]


def test_only_ids_must_keep_all_digits_as_floats(tmp_path):
    columns = {"session_id": [1, 2], "item_id": ["a", "b"], "amount_paid": pa.array([2e7, 3e7], pa.float32())}
    assert read(columns, tmp_path) == ["1,a", "2,b"]
    with pytest.raises(ValueError, match="too large to keep their last digits"):
        read(write_parts(tmp_path / "log", columns), tmp_path, item="amount_paid")
