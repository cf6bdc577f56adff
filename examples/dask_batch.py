"""Recommends for sessions, or matches GPS to roads, over partitioned Parquet on a Dask cluster.

python examples/dask_batch.py recommend shop.onward clicks/ next/ --by session=session_id --set k=10
python examples/dask_batch.py match city.osm.pbf gps/ trips/ --by trip=trip_id

Every worker needs the package onward, and the same paths. With no --scheduler, two local workers do the job.
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, cast

import dask.dataframe as dd
import pandas as pd
import pyarrow.parquet as pq
from dask.distributed import Client, WorkerPlugin, get_worker

import onward


class Engine(WorkerPlugin):
    """Loads the model or map once in each worker, also in one that joins later."""

    name = "onward"
    answer: Callable[..., Any]

    def __init__(self, job: str, path: Path, options: dict[str, Any]) -> None:
        self.job, self.path, self.options = job, path, options

    def setup(self, worker: Any) -> None:
        # One thread a call, since Dask runs a task on each core.
        if self.job == "recommend":
            model = onward.SessionModel.load(self.path, threads=1)
            self.answer = partial(model.recommend_batch, **self.options)
        else:
            self.answer = partial(onward.Network(self.path).match, threads=1, **self.options)


def number_rows(rows: pd.DataFrame, partition_info: Any = None) -> pd.DataFrame:
    """A shuffle loses the order of the rows, which settles ties in time."""
    first = (partition_info["number"] if partition_info else 0) << 32
    return rows.assign(_row=range(first, first + len(rows)))


def answer_partition(rows: pd.DataFrame, folder: Path, partition_info: Any = None) -> int:
    if rows.empty:
        return 0
    engine = cast(Engine, get_worker().plugins[Engine.name])
    answers = engine.answer(rows.sort_values("_row").drop(columns="_row"))
    folder.mkdir(parents=True, exist_ok=True)
    pq.write_table(answers, folder / f"part-{partition_info['number']}.parquet")
    return len(answers)


def assignment(text: str) -> tuple[str, Any]:
    name, value = text.split("=", 1)
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["recommend", "match"])
    parser.add_argument("model", type=Path, help="a session model, or a map")
    parser.add_argument("input", help="a folder of Parquet files")
    parser.add_argument("output", type=Path, help="a new folder")
    parser.add_argument("--by", required=True, type=assignment, help="session, user, trip or vehicle=COLUMN")
    parser.add_argument("--set", action="append", default=[], type=assignment, help="NAME=VALUE for the call")
    parser.add_argument("--scheduler", help="the address of a running cluster")
    args = parser.parse_args()
    if args.by[0] not in ("session", "user", "trip", "vehicle"):
        parser.error("--by takes session, user, trip or vehicle=COLUMN")
    if args.output.exists():
        parser.error(f"{args.output} exists, and its old parts would mix with the new")

    with Client(args.scheduler) if args.scheduler else Client(n_workers=2, threads_per_worker=1) as client:
        client.register_plugin(Engine(args.job, args.model.resolve(), dict([*args.set, args.by])))
        rows = dd.read_parquet(args.input, dtype_backend="pyarrow")
        # A session or trip may span files, so its rows are first brought together.
        rows = rows.map_partitions(number_rows).shuffle(args.by[1])
        written = rows.map_partitions(answer_partition, args.output.resolve(), meta=(None, int)).compute()
    print(f"Wrote {written.sum()} rows to {args.output}")


if __name__ == "__main__":
    main()
