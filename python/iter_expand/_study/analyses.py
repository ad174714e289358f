"""Runs a source's views for one job, and keeps their rows. It holds no analysis of its own."""

from dataclasses import dataclass
from functools import cached_property
from string import Formatter
from typing import NamedTuple

import duckdb

from iter_expand._core.errors import UsageError, without_query
from iter_expand._core.source import Source
from iter_expand._core.sql import Rows, call, literal
from iter_expand._study.choices import Rules
from iter_expand._study.looks import Variant

# These have a row for each iteration, or a wide one for each run, so they are read afresh and never stored.
LARGE = (
    "labelled_iterations",
    "labelled_stages",
    "timeline",
    "iterations",
    "stages",
    "sync_iterations",
    "async_iterations",
    "progress",
    "timings",
    "runs",
    "run_facts",
)
# Of these cards of the report, a page holds only some runs.
LARGE_CARDS = ("times", "values", "runs", "phases")


class Metric(NamedTuple):
    """The fields are the columns of the report's card `metrics`."""

    metric: str
    words: str
    # Its place among the timers that a resize is made of, if it is one.
    part: int | None
    is_recorded: bool


@dataclass
class Panel:
    """Runs that can share a figure. The fields are columns of the report's card `panels`."""

    panel: int
    campaign: str | None
    workload: str
    work: str
    measuring: str
    # Only for t_total does the plan keep runs apart.
    plan: str | None
    runs: int
    cells: list[str]
    # Each text that a view may give as `setup` or `series` for these runs.
    setups: list[str]
    series: list[str]

    def condition(self, column: str = "setup") -> str:
        """In SQL, that a row of a view is of this panel."""
        campaign = "campaign IS NULL" if self.campaign is None else f"campaign = {literal(self.campaign)}"
        texts = ", ".join(map(literal, self.series if column == "series" else self.setups))
        return f"{campaign} AND workload = {literal(self.workload)} AND {column} IN ({texts})"

    def __str__(self) -> str:
        return "; ".join(filter(None, [self.campaign, self.work, self.plan, self.measuring]))


class Analyses:
    """A step that several views share is computed once, when it is first needed."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, source: Source, rules: Rules | None = None) -> None:
        self.connection = connection
        self.source = source
        self.rules = rules or Rules()
        self._stored: set[str] = set()
        self._relations: dict[str, str] = {}

    def relation(self, view: str, **options: object) -> str:
        """What to write after FROM for a view, under the source's options, the rules, and these."""
        options = self.source.options() | vars(self.rules) | options
        listing = call("iter_view_steps", view, self.source.paths, options)
        if listing not in self._relations:
            is_large = view in LARGE or options.get("card") in LARGE_CARDS
            self._relations[listing] = self._run_steps(listing, is_large)
        return self._relations[listing]

    def _run_steps(self, listing: str, is_large: bool) -> str:
        steps = self.connection.execute(f"SELECT unnest({listing}, max_depth := 2)").fetchall()
        bindings: list[str] = []
        for number, (name, query, key) in enumerate(steps, 1):
            whole = f"WITH {', '.join([*bindings, f'{name} AS NOT MATERIALIZED ({query})'])} FROM {name}"
            if is_large and number == len(steps):
                return f"({whole})"
            if key is not None:
                if key not in self._stored:
                    self.connection.execute(f"CREATE OR REPLACE TEMP TABLE iter_stored_{key} AS {whole}")
                    self._stored.add(key)
                query = f"FROM iter_stored_{key}"
            bindings.append(f"{name} AS NOT MATERIALIZED ({query})")
        return f"iter_stored_{steps[-1][2]}"

    def card(self, name: str, **options: object) -> str:
        return self.relation("report", card=name, **options)

    def rows(self, query: str, *parameters: object) -> Rows:
        """In the query, `{name}` stands for that view."""
        relations = {view: self.relation(view) for view in views_in(query)}
        return self.connection.execute(query.format_map(relations), parameters).fetchall()

    def fetch(self, query: str) -> Rows:
        return self.connection.execute(query).fetchall()

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return {row[0]: Metric(*row) for row in self.fetch(f"FROM {self.card('metrics')}")}

    def parts(self) -> list[Metric]:
        return sorted((own for own in self.metrics.values() if own.part), key=lambda own: own.part or 0)

    def ensure_metric(self, metric: str) -> None:
        try:
            self.connection.execute(f"DESCRIBE FROM {self.source.rows('measures', metric=metric)}")
        except (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException) as error:
            columns = self.connection.sql(f"FROM {self.source.rows('resizes')}").columns
            raise UsageError(
                f"the metric {metric!r} is no expression over the columns {', '.join(columns)}: {without_query(error)}"
            ) from error

    def panels(self, by_plan: bool = False) -> list[Panel]:
        """The one with the most runs comes first."""
        lists = ", ".join(f"list_sort(list_distinct(flatten(list({own}))))" for own in ("cells", "setups", "series"))
        query = f"""SELECT panel, campaign, workload, work, measuring, {"plan" if by_plan else "NULL"} AS own_plan,
                sum(runs) AS all_runs, {lists}
            FROM {self.card("panels")} GROUP BY ALL ORDER BY all_runs DESC, panel, own_plan"""
        return [Panel(*row) for row in self.fetch(query)]

    def variants_by_panel(self) -> dict[int, list[Variant]]:
        query = f"SELECT panel, {', '.join(Variant._fields)} FROM {self.card('variants')}"
        found: dict[int, list[Variant]] = {}
        for panel, *fields in self.fetch(f"{query} ORDER BY panel, position"):
            found.setdefault(panel, []).append(Variant(*fields))
        return found


def views_in(query: str) -> list[str]:
    return [view for _, view, _, _ in Formatter().parse(query) if view]
