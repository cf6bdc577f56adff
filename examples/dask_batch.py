"""Recommends for sessions, or matches GPS to roads, over partitioned Parquet on a Dask cluster.

python examples/dask_batch.py recommend shop.onward clicks/ next/ --key session_id
python examples/dask_batch.py match city.osm.pbf gps/ trips/ --key trip_id

Every worker needs the package onward, and the same paths. With no --scheduler, two local workers do the job.
"""

import argparse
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

    def __init__(self, job: str, path: Path) -> None:
        self.job, self.path = job, path

    def setup(self, worker: Any) -> None:
        # One thread a call, since Dask runs a task on each core.
        if self.job == "recommend":
            self.answer = onward.SessionModel.load(self.path, threads=1).recommend_batch
        else:
            self.answer = partial(onward.Network(self.path).match, threads=1)


def number_rows(rows: pd.DataFrame, partition_info: Any = None) -> pd.DataFrame:
    """A shuffle loses the order of the rows, which settles ties in time."""
    first = (partition_info["number"] if partition_info else 0) << 32
    return rows.assign(_row=range(first, first + len(rows)))


def answer_partition(rows: pd.DataFrame, folder: Path, partition_info: Any = None) -> int:
    if rows.empty:
        return 0
    engine = cast(Engine, get_worker().plugins[Engine.name])
    answers = engine.answer(rows.sort_values("_row").drop(columns="_row"))
    pq.write_table(answers, folder / f"part-{partition_info['number']}.parquet")
    return len(answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["recommend", "match"])
    parser.add_argument("model", type=Path, help="a session model, or a map")
    parser.add_argument("input", help="a folder of Parquet files")
    parser.add_argument("output", type=Path, help="a new folder")
    parser.add_argument("--key", required=True, help="the column of the session, user, trip or vehicle")
    parser.add_argument("--scheduler", help="the address of a running cluster")
    args = parser.parse_args()
    if args.output.exists():
        parser.error(f"{args.output} exists, and its old parts would mix with the new")

    with Client(args.scheduler) if args.scheduler else Client(n_workers=2, threads_per_worker=1) as client:
        client.register_plugin(Engine(args.job, args.model.resolve()))
        rows = dd.read_parquet(args.input, dtype_backend="pyarrow")
        # A session or trip may span files, so its rows are first brought together.
        rows = rows.map_partitions(number_rows).shuffle(args.key)
        args.output.mkdir(parents=True)
        written = rows.map_partitions(answer_partition, args.output.resolve(), meta=(None, int)).compute()
    print(f"Wrote {written.sum()} rows to {args.output}")


if __name__ == "__main__":
    main()
