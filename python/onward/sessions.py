"""The next item of a shop session."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self, Unpack

from . import _core
from ._model import Model
from ._options import Column, Id, LogOptions, Path, as_path
from ._results import result_table
from ._tables import Data, Table, source, sources
from ._training import Listener, OnEpoch, make_run

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray

Ids = Iterable[Id]
ItemColumns = Mapping[str, Column | Sequence[Column]]
# Each is a datetime, ISO 8601 text, a number since 1970, or None.
Times = Iterable[object]


class Recommendations(list[tuple[str, float]]):
    """Pairs of an item's id and its score, best first."""

    #: The session's ids that the model does not know, and so skipped.
    unknown: list[str]
    #: Whether it knows none of them, so that these are the popular items.
    fallback: bool
    #: The allowed or blocked ids that it does not know.
    unknown_filter_ids: Sequence[str] = ()
    #: The categories that no item has.
    unknown_categories: Sequence[str] = ()
    #: The event types that the model has not learned.
    unknown_event_types: Sequence[str] = ()


class SessionDataset:
    """A click log that is read and split once, for any number of calls of `SessionModel.train`.

    Threads may share one. The arguments are as for `SessionModel.train`.
    """

    def __init__(
        self,
        log: Data,
        *,
        items: Table | None = None,
        item_columns: ItemColumns | None = None,
        threads: int | None = None,
        **options: Unpack[LogOptions],
    ) -> None:
        self._prepared = _core.prepare_sessions(
            *_inputs(log, items, item_columns, options), _core.thread_limit(threads)
        )

    @property
    def info(self) -> dict[str, Any]:
        """The number of "sessions", "items", "examples" and "validation_examples", and the "input"."""
        return self._prepared.describe()

    def __repr__(self) -> str:
        info = self.info
        return f"<SessionDataset: {info['sessions']:,} sessions, {info['items']:,} items>"


class SessionModel(Model):
    """Predicts the next item of a session with SR-GNN. Make one with `train` or `load`."""

    _engine: _core.SessionModel

    @classmethod
    def train(
        cls,
        log: Data | SessionDataset,
        *,
        recipe: str | None = None,
        epochs: int | None = None,
        batch: int | None = None,
        dim: int | None = None,
        learning_rate: float | None = None,
        seed: int | None = None,
        settings: Mapping[str, float | bool] | None = None,
        start_from: SessionModel | Path | None = None,
        items: Table | None = None,
        item_columns: ItemColumns | None = None,
        output: Path | None = None,
        report: Path | None = None,
        force: bool = False,
        on_epoch: OnEpoch | None = None,
        progress: bool = True,
        threads: int | None = None,
        device: str = "cpu",
        precision: str = "auto",
        **options: Unpack[LogOptions],
    ) -> Self:
        """Learns from a click log. The same seed and thread count give the same model as the command does.

        Args:
            log: A file or Parquet folder, a pandas, Polars or Arrow table, a list of those, or a list of
                sessions, oldest first, each a list of ids. Or a SessionDataset, which has its own items
                and options.
            recipe: "tuned", the default, or "paper". It sets whatever of the following is left out.
            settings: Any other settings of the recipe, by name.
            start_from: A model to train further, which stays as it is. New items join the result.
            items: The catalogue. The model learns from its titles, categories, labels and prices, and so can
                also recommend the items that nobody has clicked.
            item_columns: Its "id", "title" and "category" columns, if their names are unusual; the "features"
                to learn from; and a column with your own "vector" of each item.
            output: A file to save the model in. A run that is stopped then resumes at its last epoch.
            report: A web page to write, with the learning curves.
            force: Keep the result even if it diverged, or lacks much of what the model at `output` knew.
            on_epoch: Gets each epoch's EpochResult. If it returns onward.STOP, the remaining epochs are left
                out. An exception from it abandons training, as Ctrl-C does.
            progress: Whether to show progress on standard error.
            options: How to read the log: session, item, time, order, user and type_column name columns.
                Also time_format, gap, types, min_count, max_bad_rows and format, as on the command line.
        """
        if not isinstance(log, SessionDataset):
            fit = partial(_core.train_sessions, *_inputs(log, items, item_columns, options))
        elif items is None and item_columns is None and not options:
            fit = partial(_core.PreparedSessions.fit, log._prepared)
        else:
            raise ValueError("a SessionDataset is read already; give items and options to it instead")
        changes = dict(epochs=epochs, batch=batch, dim=dim, learning_rate=learning_rate, seed=seed)
        if start_from is not None and not isinstance(start_from, SessionModel):
            start_from = SessionModel.load(start_from)
        engine, summary = fit(
            None if start_from is None else start_from._engine,
            make_run(output, report, recipe or "", changes | dict(settings or {}), device, precision, force),
            _core.thread_limit(threads),
            Listener(progress, on_epoch),
        )
        return cls._trained(engine, summary, threads, device)

    @classmethod
    def load(
        cls,
        path: Path,
        *,
        items: Table | None = None,
        item_columns: ItemColumns | None = None,
        threads: int | None = None,
        device: str = "cpu",
        precision: str = "auto",
    ) -> Self:
        """Opens a model file. `items` brings its catalogue up to date, as `add_items` does."""
        model = cls()
        model._compute = {"threads": threads, "device": device, "precision": precision}
        model._engine = _core.SessionModel(
            as_path(path),
            _core.Device(device=device, precision=precision),
            _core.thread_limit(threads),
            _item_source(items, item_columns),
        )
        return model

    def add_items(self, items: Table, *, item_columns: ItemColumns | None = None) -> Self:
        """A copy of the model that also has the table's new items, with no training.

        The model must have been trained with `items`. Clicked items get new text and keep their vectors.
        """
        model = type(self)()
        model._compute = self._compute
        model._engine = self._engine.with_items(
            _core.ItemSource(source(items), _core.ItemColumns(**item_columns or {}))
        )
        return model

    def recommend(
        self,
        session: Ids,
        k: int = 20,
        *,
        exclude_seen: bool = False,
        allow: Ids | None = None,
        block: Ids | None = None,
        categories: Ids | None = None,
        event_types: Iterable[Id | None] | None = None,
        event_times: Times | None = None,
    ) -> Recommendations:
        """The likeliest next items after these, which are oldest first, as (id, score) pairs.

        An item must be in `allow`, not in `block`, and in one of `categories`, where those are given.
        Unknown items of the session are skipped, and the result's `unknown` names them.
        `event_types` and `event_times` have one entry for each item, and help a model whose log had them.
        """
        return _ranked(
            self._engine.ask(
                "recommend",
                session=session,
                k=k,
                exclude_seen=exclude_seen,
                allow=allow,
                block=block,
                categories=categories,
                event_types=event_types,
                event_times=event_times,
            )
        )

    def recommend_batch(
        self,
        log: Data,
        k: int = 20,
        *,
        exclude_seen: bool = False,
        allow: Ids | None = None,
        block: Ids | None = None,
        categories: Ids | None = None,
        **options: Unpack[LogOptions],
    ) -> pa.Table:
        """`recommend` for each session of a log, as a table of session_id, rank, item_id and score.

        Sessions in a list are numbered from 1, and an empty one gets no rows.
        """
        columns = self._engine.recommend_batch(
            sources(log, "items"),
            _core.LogOptions(**options),
            session=[],
            k=k,
            exclude_seen=exclude_seen,
            allow=allow,
            block=block,
            categories=categories,
        )
        return result_table(columns)

    def similar(
        self,
        item: Id,
        k: int = 20,
        *,
        allow: Ids | None = None,
        block: Ids | None = None,
        categories: Ids | None = None,
    ) -> Recommendations:
        """The items most like this one, with the cosine of their vectors."""
        return _ranked(
            self._engine.ask("similar", item=item, k=k, allow=allow, block=block, categories=categories)
        )

    def explain(
        self,
        session: Ids,
        *,
        event_types: Iterable[Id | None] | None = None,
        event_times: Times | None = None,
    ) -> dict[str, Any]:
        """The session as the model sees it: its "clicks" with their "attention", and its graph's "edges"."""
        return self._engine.ask("explain", session=session, event_types=event_types, event_times=event_times)

    def search(self, text: str = "", k: int = 20) -> list[dict[str, Any]]:
        """The most clicked items whose id, title or category hold every word of the text."""
        return self._engine.ask("search", text=text, k=k)["items"]

    def evaluate(
        self,
        test: Data,
        *,
        baselines: Data | None = None,
        report: Path | None = None,
        **options: Unpack[LogOptions],
    ) -> dict[str, Any]:
        """recall@20, mrr@20 and more over each next click of `test`.

        Give the training log as `baselines` to have simple methods fitted and measured too.
        `report` names a web page to write the results to.
        """
        return self._engine.evaluate(
            sources(test, "items"),
            sources(baselines, "items"),
            _core.LogOptions(**options),
            as_path(report or ""),
        )

    def items(self) -> pa.Table:
        """The catalogue: item_id, clicks in training and, if known, title and category."""
        return result_table(self._engine.items())

    def item_vectors(self) -> NDArray[np.float32]:
        """A row for each item, in the order of `items()`."""
        return self._engine.item_vectors()

    def export_onnx(self, path: Path, k: int = 20) -> None:
        """Writes the model for ONNX Runtime or Triton, and its ids beside it as NAME.ids.json.

        The input "items" holds sessions as rows of places in that list, oldest first, with -1 for padding
        and unknown items. The outputs are "top_items", "top_scores" and every item's "scores".
        Needs the package onnx: pip install "onward[onnx]".
        """
        from ._onnx import export

        settings, weights = self.info["settings"], self._engine.weights()
        export(settings, weights, self.items(), self.item_vectors, _core.item_count(k), as_path(path))

    def __repr__(self) -> str:
        info = self.info
        return (
            f"<SessionModel: {info['items']:,} items, dim {info['settings']['dim']}, {info['recipe']} recipe>"
        )


def check_sessions(log: Data, **options: Unpack[LogOptions]) -> dict[str, Any]:
    """Reads a click log as training would, and returns its columns, its size and what is skipped."""
    return _core.check_sessions(sources(log, "items"), _core.LogOptions(**options))


def split_sessions(
    log: Data,
    folder: Path,
    *,
    test_fraction: float | None = None,
    test_days: float | None = None,
    test_from: object = None,
    min_length: int = 1,
    known_items: bool = False,
    train_fraction: float = 1,
    **options: Unpack[LogOptions],
) -> dict[str, Any]:
    """Splits a click log by time into train.csv and test.csv in `folder`, and returns a summary.

    The test sessions are the newest `test_fraction` (0.1 by default), or end in the last `test_days`, or at
    the time `test_from` or later. `min_length` drops short sessions, `known_items` drops test clicks on items
    that training lacks, and `train_fraction` keeps only the newest share of the training examples.
    """
    split = _core.SplitOptions(
        test_fraction=test_fraction,
        test_days=test_days,
        test_from=test_from,
        min_length=min_length,
        known_items=known_items,
        train_fraction=train_fraction,
    )
    return _core.split_sessions(
        sources(log, "items"),
        _core.LogOptions(**options),
        split,
        as_path(folder),
    )


def _inputs(
    log: Data, items: Table | None, item_columns: ItemColumns | None, options: LogOptions
) -> tuple[list[_core.Source], _core.LogOptions, _core.ItemSource | None]:
    return sources(log, "items"), _core.LogOptions(**options), _item_source(items, item_columns)


def _item_source(items: Table | None, columns: ItemColumns | None) -> _core.ItemSource | None:
    return None if items is None else _core.ItemSource(source(items), _core.ItemColumns(**columns or {}))


def _ranked(answer: dict[str, Any]) -> Recommendations:
    ranked = Recommendations(answer.pop("items"))
    ranked.__dict__ = answer
    return ranked
