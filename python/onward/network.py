"""Road networks, and GPS on them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self, Unpack

from . import _core
from ._options import Path, TripOptions, as_output, as_path
from ._results import result_table
from ._tables import Data, Table, source, sources

if TYPE_CHECKING:
    import pyarrow as pa


class Network:
    """A directed road graph. It never changes, so any number of threads may use one."""

    def __init__(self, path: Path, profile: str | None = None) -> None:
        """Opens a network folder, OpenStreetMap (PBF or XML), GraphML, a table of edges or a model file.

        `profile` is "car" or "taxi": whose roads and turns to take. A folder or a model has its own.
        """
        self._roads = _core.open_roads(as_path(path), profile or "")

    @classmethod
    def from_tables(
        cls,
        edges: Table,
        nodes: Table | None = None,
        forbidden_turns: Table | None = None,
        profile: str | None = None,
    ) -> Self:
        """From edge_id, from_node and to_node; node_id, lon and lat; and from_edge and to_edge."""
        optional = [None if table is None else source(table) for table in (nodes, forbidden_turns)]
        return cls._of(_core.read_roads(source(edges), optional[0], optional[1], profile or ""))

    @classmethod
    def _of(cls, roads: _core.Roads) -> Self:
        network = cls.__new__(cls)
        network._roads = roads
        return network

    @property
    def info(self) -> dict[str, Any]:
        """Its size, and how much of it is cut off from its largest part."""
        return self._roads.describe()

    def save(self, folder: Path) -> None:
        """Writes a network folder, which holds the map without any corrections."""
        self._roads.save(as_path(folder))

    def corrections(self, output: Path | None = None) -> dict[str, Any]:
        """Of a model's network, the corrections and trouble spots that its traces showed, as GeoJSON."""
        return self._roads.corrections(as_output(output))

    def match(
        self,
        gps: Data,
        *,
        output: Path | None = None,
        threads: int | None = None,
        **options: Unpack[TripOptions],
    ) -> pa.Table:
        """Matches GPS traces to edges. Each row of the result is a trip, or a piece of one.

        Args:
            gps: A table of trip_id, lon, lat and time, GPX, GeoJSON, or a list of those.
            output: A file to write the trips to as well: CSV, or GeoJSON if its name ends so.
            options: trip, vehicle, lon, lat, geometry and time name columns.
                Also time_format, row_order, cut_minutes and max_bad_rows, as on the command line.
        """
        how = _core.TripOptions(**options)
        return result_table(
            self._roads.match(sources(gps, "edges"), how, as_output(output), _core.thread_limit(threads))
        )

    def match_fixes(
        self,
        gps: Data,
        *,
        output: Path | None = None,
        threads: int | None = None,
        **options: Unpack[TripOptions],
    ) -> pa.Table:
        """As `match`, with a row for each fix: its place on the road, or its "status" if it was dropped."""
        how, limit = _core.TripOptions(**options), _core.thread_limit(threads)
        return result_table(self._roads.match_fixes(sources(gps, "edges"), how, as_output(output), limit))

    def __repr__(self) -> str:
        info = self.info
        return f"<Network: {info['edges']:,} edges, {info['nodes']:,} nodes>"


def split_trips(
    trips: Data,
    folder: Path,
    *,
    test_fraction: float | None = None,
    test_days: float | None = None,
    test_from: object = None,
    **options: Unpack[TripOptions],
) -> dict[str, Any]:
    """Splits trips or GPS by time into train.csv and test.csv in `folder`, and returns a summary.

    The test trips are the newest `test_fraction` (0.2 by default), or start in the last `test_days`, or at
    the time `test_from` or later.
    """
    split = _core.TripSplitOptions(test_fraction=test_fraction, test_days=test_days, test_from=test_from)
    return _core.split_trips(sources(trips, "edges"), _core.TripOptions(**options), split, as_path(folder))
