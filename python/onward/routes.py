"""The next road of a trip."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack

from . import _core
from ._model import Model
from ._options import Id, Path, TripOptions, as_id, as_output, as_path
from ._results import result_table
from ._tables import Data, Table, source, sources
from ._training import Listener, OnEpoch, make_run
from .network import Network

if TYPE_CHECKING:
    import pyarrow as pa

# An edge id, or (lon, lat).
Place = Id | Sequence[float]
# WKT, GeoJSON as text or a dict, anything with a __geo_interface__, or the corners as (lon, lat).
Area = Any
# (lon, lat), (lon, lat, time), or a dict of those. A time is seconds since 1970.
Fix = Sequence[float] | dict[str, float]


class Conditions(TypedDict, total=False):
    """What holds for all the routes of a query. docs/queries.md describes each."""

    depart: datetime | float | str | None
    use_corrections: bool
    radius: float
    close_edges: Iterable[Id]
    close_ways: Iterable[Id]
    close_areas: Iterable[Area]


class Wishes(Conditions, total=False):
    """What one route is asked to do, beyond joining its ends."""

    via: Iterable[Place]
    from_heading: float | None
    to_heading: float | None
    vehicle: Id | None


class BatchOptions(Conditions, TripOptions, total=False):
    """The conditions of plans, and how to read their table."""


class RouteDataset:
    """Trips that are read and matched once, for any number of calls of `RouteModel.train`.

    It also keeps its split and its guidance for as long as the settings hold out the same trips. Threads may
    share one. The arguments are as for `RouteModel.train`.
    """

    def __init__(
        self,
        trips: Data,
        network: Network | Path | None = None,
        *,
        grid: float | None = None,
        profile: str | None = None,
        corrections: bool = True,
        start_from: RouteModel | Path | None = None,
        threads: int | None = None,
        **options: Unpack[TripOptions],
    ) -> None:
        basis = _basis(network, profile, grid, corrections, start_from)
        self._prepared = _core.prepare_routes(
            sources(trips, "edges"), _core.TripOptions(**options), basis, _core.thread_limit(threads)
        )

    @property
    def info(self) -> dict[str, Any]:
        """The number of "trips" and of "edges", and what became of the "input"."""
        return self._prepared.describe()

    def __repr__(self) -> str:
        info = self.info
        return f"<RouteDataset: {info['trips']:,} trips, {info['edges']:,} edges>"


class RouteModel(Model):
    """Predicts how trips choose their roads, with CSSRNN or LPIRNN. Make one with `train` or `load`.

    A place is an edge id or (lon, lat). A method with an `output` also writes its table to that file: CSV, or
    GeoJSON if its name ends so. Raw GPS is matched wherever trips are taken.
    """

    _engine: _core.RouteModel

    @classmethod
    def train(
        cls,
        trips: Data | RouteDataset,
        network: Network | Path | None = None,
        *,
        grid: float | None = None,
        profile: str | None = None,
        corrections: bool = True,
        start_from: RouteModel | Path | None = None,
        model: Literal["cssrnn", "lpirnn"] | None = None,
        recipe: str | None = None,
        destination: bool | None = None,
        epochs: int | None = None,
        batch: int | None = None,
        dim: int | None = None,
        learning_rate: float | None = None,
        seed: int | None = None,
        settings: Mapping[str, float | bool] | None = None,
        embeddings: Path | None = None,
        output: Path | None = None,
        report: Path | None = None,
        force: bool = False,
        on_epoch: OnEpoch | None = None,
        progress: bool = True,
        threads: int | None = None,
        device: str = "cpu",
        precision: str = "auto",
        **options: Unpack[TripOptions],
    ) -> Self:
        """Learns from trips. The same seed and thread count give the same model as the command does.

        Args:
            trips: Matched trips or raw GPS: a file or Parquet folder, a pandas, Polars or Arrow table, a list
                of those, or a list of trips, each a list of edge ids. Or a RouteDataset, which has its
                own network and options.
            network: A Network, or a map to open as one.
            grid: In place of a network, learn raw GPS on square cells so many metres wide.
            profile: As for Network.
            corrections: Whether raw GPS may correct the map. `network.corrections()` then shows how.
            start_from: A model to train further on new trips, which stays as it is. It brings its own map,
                unless `network` is a newer one.
            model: "cssrnn", the default, or "lpirnn".
            recipe: "tuned", the default, or "paper". It sets whatever of the following is left out.
            destination: Whether the model is told where a trip ends.
            settings: Any other settings of the recipe, by name.
            embeddings: A file of edge ids and vectors to start from.
            output, report, force, on_epoch, progress: As for SessionModel.train.
            options: How to read the trips: `edges` names a column, and the rest are as for Network.match.
                `time_zone` is also the one whose hours travel time goes by.
        """
        if not isinstance(trips, RouteDataset):
            basis = _basis(network, profile, grid, corrections, start_from)
            fit = partial(_core.train_routes, sources(trips, "edges"), _core.TripOptions(**options), basis)
        elif (
            all(given is None for given in (network, grid, profile, start_from))
            and corrections
            and not options
        ):
            fit = partial(_core.PreparedRoutes.fit, trips._prepared)
        else:
            raise ValueError(
                "a RouteDataset is read already; give network, grid, profile, corrections, start_from and "
                "options to it instead"
            )
        if model not in (None, "cssrnn", "lpirnn"):
            raise ValueError(f"unknown model {model!r}; choose cssrnn or lpirnn")
        changes = dict(epochs=epochs, batch=batch, dim=dim, learning_rate=learning_rate, seed=seed)
        changes.update(lpirnn=None if model is None else model == "lpirnn", destination=destination)
        changes.update(settings or {})
        engine, summary = fit(
            as_path(embeddings or ""),
            make_run(output, report, recipe or "", changes, device, precision, force),
            _core.thread_limit(threads),
            Listener(progress, on_epoch),
        )
        return cls._trained(engine, summary, threads, device)

    @classmethod
    def load(
        cls, path: Path, *, threads: int | None = None, device: str = "cpu", precision: str = "auto"
    ) -> Self:
        """Opens a model file."""
        model = cls()
        model._compute = {"threads": threads, "device": device, "precision": precision}
        model._engine = _core.RouteModel(
            as_path(path), _core.Device(device=device, precision=precision), _core.thread_limit(threads)
        )
        return model

    @property
    def network(self) -> Network:
        """The roads that the model holds."""
        return Network._of(self._engine.roads())

    def next(self, edges: Iterable[Id], to: Place | None = None) -> list[tuple[str, float]]:
        """Each edge that can follow a trip so far, with its probability, best first."""
        answer = self._engine.ask("next", edges=edges, to=_as_place(to))
        return [(edge["id"], edge["probability"]) for edge in answer["edges"]]

    def destination(self, edges: Iterable[Id], k: int = 5) -> dict[str, Any]:
        """Where a trip under way is likely to end: the k likeliest "destinations", and a "central" one."""
        return self._engine.ask("destination", edges=edges, k=k)

    def plan(
        self,
        origin: Place,
        destination: Place,
        k: int = 3,
        *,
        output: Path | None = None,
        **wishes: Unpack[Wishes],
    ) -> list[dict[str, Any]]:
        """The routes that drivers would most likely take, each with its "length_m", "duration_s" and more."""
        ends = {"origin": _as_place(origin), "destination": _as_place(destination)}
        return self._engine.plan(as_output(output), k=k, **ends, **_as_fields(wishes))["routes"]

    def shortest(self, origin: Place, destination: Place, **wishes: Unpack[Wishes]) -> dict[str, Any]:
        """The "edges", "length_m" and more of the shortest legal route."""
        ends = {"origin": _as_place(origin), "destination": _as_place(destination)}
        return self._engine.ask("shortest", **ends, **_as_fields(wishes))

    def plan_batch(
        self, trips: Data, k: int = 1, *, output: Path | None = None, **options: Unpack[BatchOptions]
    ) -> pa.Table:
        """Up to k routes for each pair, trip or trace. With none, its row gives the "reason"."""
        reading = _as_fields(options)
        conditions = {name: reading.pop(name) for name in Conditions.__annotations__ if name in reading}
        how, when = _core.TripOptions(**reading), _core.Conditions(**conditions)
        return result_table(self._engine.plan_batch(sources(trips, "edges"), how, k, when, as_output(output)))

    def matrix(
        self,
        origins: Iterable[Place],
        destinations: Iterable[Place] | None = None,
        **conditions: Unpack[Conditions],
    ) -> dict[str, Any]:
        """The "durations_s" and "lengths_m" of the usual ways, as a list for each origin."""
        ends = {"origins": _as_places(origins), "destinations": _as_places(destinations)}
        return self._engine.ask("matrix", **ends, **_as_fields(conditions))

    def matrix_table(
        self,
        origins: Table,
        destinations: Table | None = None,
        *,
        output: Path | None = None,
        **conditions: Unpack[Conditions],
    ) -> pa.Table:
        """The same between tables of id, lon and lat, with a row for each pair."""
        to, when = (
            None if destinations is None else source(destinations),
            _core.Conditions(**_as_fields(conditions)),
        )
        return result_table(self._engine.matrix_table(source(origins), to, when, as_output(output)))

    def sample(
        self,
        count: int = 100,
        *,
        origin: Place | None = None,
        destination: Place | None = None,
        seed: int = 1,
        output: Path | None = None,
    ) -> pa.Table:
        """Draws realistic trips. An end that is left out is drawn from those of the training trips."""
        ends = {"origin": _as_place(origin), "destination": _as_place(destination)}
        return result_table(self._engine.sample(as_output(output), count=count, seed=seed, **ends))

    def match(self, fixes: Iterable[Fix]) -> dict[str, Any]:
        """The "pieces" that one trace drove. A fix is (lon, lat), (lon, lat, time), or a dict of those."""
        return self._engine.ask("match", fixes=_as_fixes(fixes))

    def track(
        self,
        fixes: Iterable[Fix],
        to: Place | None = None,
        *,
        route: Iterable[Id] | None = None,
        k: int = 3,
        use_corrections: bool = False,
        vehicle: Id | None = None,
    ) -> dict[str, Any]:
        """A vehicle's "position", "next" roads, "destinations" and "arrival", and if it is "off_route".

        `fixes` are all those of its trip so far, and `to` is its booked destination.
        """
        booking = {"to": _as_place(to), "route": route, "k": k, "use_corrections": use_corrections}
        return self._engine.ask("track", fixes=_as_fixes(fixes), vehicle=vehicle, **booking)

    def time_trip(
        self,
        edges: Iterable[Id],
        depart: datetime | str | float | None = None,
        *,
        vehicle: Id | None = None,
        under_way: bool = False,
    ) -> dict[str, Any]:
        """The "duration_s" of one path, with its p10 and p90."""
        when = _as_fields({"depart": depart})
        return self._engine.ask("time", edges=edges, vehicle=vehicle, under_way=under_way, **when)

    def time(self, trips: Data, *, output: Path | None = None, **options: Unpack[TripOptions]) -> pa.Table:
        """The same for each trip, from its edges and start time alone."""
        how = _core.TripOptions(**options)
        return result_table(self._engine.time(sources(trips, "edges"), how, as_output(output)))

    def roads(
        self,
        west: float = -180,
        south: float = -90,
        east: float = 180,
        north: float = 90,
        *,
        edges: Iterable[Id] | None = None,
    ) -> dict[str, Any]:
        """The shapes of the "roads" in an area, or of these edges, for a map."""
        return self._engine.ask("roads", west=west, south=south, east=east, north=north, edges=edges)

    def score_trip(
        self, edges: Iterable[Id] | None = None, *, fixes: Iterable[Fix] | None = None
    ) -> dict[str, Any]:
        """As `score` for one trip, with lists of its "detours" and "stops"."""
        return self._engine.ask("score", edges=edges, fixes=None if fixes is None else _as_fixes(fixes))

    def audit(self, trips: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
        """The same for trips with "fixes", a "trip_id" and a "vehicle_id", and totals by vehicle."""
        listed = [
            {key: _as_fixes(value) if key == "fixes" else as_id(value) for key, value in trip.items()}
            for trip in trips
        ]
        return self._engine.ask("audit", trips=listed)

    def score(self, trips: Data, *, output: Path | None = None, **options: Unpack[TripOptions]) -> pa.Table:
        """For each trip its "excess_m" over the plan, a "score" to rank by, and if it is "flagged"."""
        how = _core.TripOptions(**options)
        return result_table(self._engine.score(sources(trips, "edges"), how, False, as_output(output)))

    def vehicle_totals(
        self, trips: Data, *, output: Path | None = None, **options: Unpack[TripOptions]
    ) -> pa.Table:
        """The scores of the trips, added up for each vehicle."""
        how = _core.TripOptions(**options)
        return result_table(self._engine.vehicle_totals(sources(trips, "edges"), how, as_output(output)))

    def detours(self, trips: Data, *, output: Path | None = None, **options: Unpack[TripOptions]) -> pa.Table:
        """Each flagged detour of the trips, as a route of its own."""
        how = _core.TripOptions(**options)
        return result_table(self._engine.score(sources(trips, "edges"), how, True, as_output(output)))

    def evaluate(
        self,
        test: Data,
        *,
        baselines: Data | None = None,
        report: Path | None = None,
        **options: Unpack[TripOptions],
    ) -> dict[str, Any]:
        """nll_per_trip, accuracy, route_f1 and more on `test`.

        Give the training trips as `baselines` to have simple methods fitted and measured too.
        `report` names a web page to write the results to.
        """
        return self._engine.evaluate(
            sources(test, "edges"),
            sources(baselines, "edges"),
            _core.TripOptions(**options),
            as_path(report or ""),
        )

    def __repr__(self) -> str:
        info = self.info
        kind = "LPIRNN" if info["settings"]["lpirnn"] else "CSSRNN"
        size = f"{info['edges']:,} edges, dim {info['settings']['dim']}"
        return f"<RouteModel: {kind}, {size}, {info['recipe']} recipe>"


def _basis(
    network: Network | Path | None,
    profile: str | None,
    grid: float | None,
    corrections: bool,
    start_from: RouteModel | Path | None,
) -> _core.RouteBasis:
    if start_from is not None and not isinstance(start_from, RouteModel):
        start_from = RouteModel.load(start_from)
    roads = network._roads if isinstance(network, Network) else None if network is None else as_path(network)
    previous = None if start_from is None else start_from._engine
    return _core.route_basis(roads, profile or "", grid, corrections, previous)


def _as_place(place: Place | None) -> Id | None:
    if isinstance(place, Iterable) and not isinstance(place, str):
        return ",".join(str(float(degrees)) for degrees in place)
    return place


def _as_fixes(fixes: Iterable[Fix]) -> list[dict[str, float]]:
    keys = "lon", "lat", "time"
    return [fix if isinstance(fix, dict) else dict(zip(keys[: len(fix)], fix, strict=True)) for fix in fixes]


def _as_places(places: Iterable[Place] | None) -> list[Id | None] | None:
    if places is None:
        return None
    listed = list(places)
    if isinstance(places, str) or hasattr(places, "columns") or any(isinstance(p, float) for p in listed):
        raise TypeError(
            "give a list of places, such as [(-8.61, 41.14)]; a table of them is for matrix_table"
        )
    return [_as_place(place) for place in listed]


def _as_area(area: Area) -> str:
    if isinstance(area, str):
        return area
    return json.dumps(getattr(area, "__geo_interface__", area), default=lambda array: array.tolist())


def _as_fields(options: Mapping[str, Any]) -> dict[str, Any]:
    """Times, places and areas as the text that the engine takes."""
    fields = dict(options)
    if (depart := fields.get("depart")) is not None:
        fields["depart"] = depart.isoformat() if isinstance(depart, datetime) else str(depart)
    if "via" in fields:
        fields["via"] = _as_places(fields["via"])
    if (areas := fields.get("close_areas")) is not None:
        is_one = isinstance(areas, str | Mapping) or hasattr(areas, "__geo_interface__")
        fields["close_areas"] = [_as_area(area) for area in ([areas] if is_one else areas)]
    return fields
