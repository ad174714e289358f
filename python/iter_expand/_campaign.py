"""A campaign in Python."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Sequence
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, Literal

import duckdb

from iter_expand._loading import connect
from iter_expand._printed import Printed, as_html
from iter_expand._source import Paths, Source
from iter_expand._sql import literal, name
from iter_expand._study import Analyses, Study

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Kind = Literal["heatmap", "box", "speedup", "alpha", "omega", "timeline", "stages"]
MOST_SHOWN = 20


class _View:
    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, campaign: "Campaign", owner: type | None = None) -> duckdb.DuckDBPyRelation:
        return self if campaign is None else campaign.view(self.name)


class Campaign:
    """Each table and view is an attribute that gives a DuckDB relation: `campaign.iterations.df()`."""

    runs = _View()
    groups = _View()
    resizes = _View()
    iterations = _View()
    stages = _View()
    progress = _View()
    timings = _View()
    findings = _View()
    sync_iterations = _View()
    async_iterations = _View()
    parent_groups = _View()
    variants = _View()
    run_variants = _View()
    group_variants = _View()
    resize_metrics = _View()
    run_summary = _View()
    resize_summary = _View()
    speedups = _View()
    best_variants = _View()
    omega = _View()
    alpha = _View()
    dynamic_coherence = _View()
    stage_breakdown = _View()
    timeline = _View()
    resize_payoff = _View()
    outliers = _View()
    campaign_gaps = _View()
    group_labels = _View()
    stage_labels = _View()
    labelled_iterations = _View()
    labelled_stages = _View()

    def __init__(self, source: Source, title: str) -> None:
        self.connection: duckdb.DuckDBPyConnection = connect()
        self._source, self._title = source, title
        self.connection.execute(f"DESCRIBE FROM {source.call('iter_expand')}")
        self._queries = source.queries(self.connection)

    def view(self, name: str, **options: object) -> duckdb.DuckDBPyRelation:
        """A table or a view, with options of its own: `view("best_variants", level=0.01)`."""
        if name not in self._queries:
            raise ValueError(f"the name must be one of {', '.join(self._queries)}, not {name!r}")
        if not all(map(str.isidentifier, options)):
            raise ValueError("an option's name must be an identifier")
        return self.connection.sql(
            self._queries[name][:-1] + "".join(f", {key} := {literal(value)}" for key, value in options.items()) + ")"
        )

    def sql(self, query: str) -> duckdb.DuckDBPyRelation:
        """A query in which the tables and views go by their names."""
        return self._with_views.sql(query)

    def figure(
        self, kind: Kind, *, metric: str = "t_malleability", baseline: str | None = None, panel: int = 1
    ) -> "Figure":
        """A figure of `iter-expand figure`. `panel` chooses a workload and setup, as the display numbers them."""
        from iter_expand._figures import draw

        return draw(Study.of(Analyses(self.connection, self._source), panel, metric, baseline), kind)

    @cached_property
    def _with_views(self) -> duckdb.DuckDBPyConnection:
        return self.connection.execute(
            "".join(f"CREATE TEMP VIEW {name(view)} AS {query};" for view, query in self._queries.items())
        )

    def __repr__(self) -> str:
        return f"<Campaign {self._title}>"

    def _repr_html_(self) -> str:
        analyses = Analyses(self.connection, self._source)
        try:
            panels = analyses.panels()
        except duckdb.Error as error:
            return f"<p><b>{escape(self._title)}</b></p><pre>{escape(str(error))}</pre>"
        shown = enumerate(panels[:MOST_SHOWN], 1)
        rows = [
            (number, panel.runs, len(panel.cells), ", ".join(Study(analyses, panel).names()), str(panel))
            for number, panel in shown
        ]
        table = as_html(Printed(["Panel", "Runs", "Cells", "Variants", "Workload"], rows))
        summary = f"<b>{escape(self._title)}</b>: {sum(panel.runs for panel in panels)} runs"
        return f"<p>{summary}</p>{table}<p>Tables and views: {', '.join(self._queries)}</p>"


def open(
    source: "Paths | pd.DataFrame",
    *,
    ignore_errors: bool = False,
    repair: bool = False,
    dialect: str | None = None,
    include_negative: bool = False,
) -> Campaign:
    """A campaign from whatever `iter_expand()` reads, or from a pandas DataFrame of runs, which is copied."""
    if isinstance(source, str | os.PathLike | Sequence):
        paths, title = Source.absolute(source), str(source)
    else:
        paths, title = (_copied(source),), "DataFrame"
    return Campaign(Source(paths, ignore_errors, repair, dialect, include_negative), title)


def _copied(frame: Any) -> str:
    """As a pickle, which keeps Proteo's mixed tuples. A relation may outlive its campaign, so it stays until exit."""
    if not hasattr(frame, "to_pickle"):
        raise TypeError(f"expected a path, a list of paths or a pandas DataFrame, found {type(frame).__name__}")
    folder = tempfile.mkdtemp(prefix="iter-expand-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    frame.to_pickle(path := os.path.join(folder, "DataFrame.pkl"))
    return path
