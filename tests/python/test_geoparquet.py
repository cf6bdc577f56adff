"""GeoParquet holds its geometry as well-known binary."""

import struct

import pyarrow as pa
import pyarrow.parquet as pq

import onward


def line(*lons):
    return struct.pack("<BII", 1, 2, len(lons)) + b"".join(struct.pack("<2d", lon, 50) for lon in lons)


def test_streets_and_traces_are_read_from_geoparquet(tmp_path):
    streets = {"id": ["a", "b"], "u": [1, 2], "v": [2, 3], "oneway": [False, False]}
    streets["geometry"] = [line(10, 10.002), line(10.002, 10.004)]
    pq.write_table(pa.table(streets), tmp_path / "streets.parquet")
    traces = {"trip_id": ["t"], "geometry": [line(10.0035, 10.0025, 10.0015, 10.0005)]}
    pq.write_table(pa.table(traces), tmp_path / "gps.parquet")
    trips = onward.Network(tmp_path / "streets.parquet").match(tmp_path / "gps.parquet")
    assert trips["edges"].to_pylist() == [["b_r", "a_r"]]
