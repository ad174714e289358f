"""A source's views, and the panels that its runs fall into."""

from dataclasses import dataclass, field
from functools import cached_property
from string import Formatter

import duckdb

from iter_expand._core.source import Source
from iter_expand._core.sql import Rows, literal
from iter_expand._study.workload import in_words

# These have a row for each iteration, so they are read afresh and never stored.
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
)


@dataclass
class Panel:
    """Runs that can share a figure: of one campaign and workload, timed alike, and with one contest in each cell."""

    campaign: str | None
    workload: str
    measuring: str
    # Only for t_total does the plan keep runs apart.
    plan: str | None
    first_run: int
    # Each text that a view may give as `setup` or `series` for these runs.
    setups: set[str] = field(default_factory=set)
    series: set[str] = field(default_factory=set)
    # The conditions under which each cell ran.
    cells: dict[str, str] = field(default_factory=dict)
    runs: int = 0

    def condition(self, column: str = "setup") -> str:
        """In SQL, that a row of a view is of this panel."""
        texts = ", ".join(map(literal, sorted(self.series if column == "series" else self.setups)))
        return f"{self.of_campaign()} AND workload = {literal(self.workload)} AND {column} IN ({texts})"

    def of_campaign(self) -> str:
        return "campaign IS NULL" if self.campaign is None else f"campaign = {literal(self.campaign)}"


class Analyses:
    """Each view is computed once, when it is first asked for."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, source: Source) -> None:
        self.connection = connection
        self.source = source
        self.queries = source.queries(connection)
        self._stored: set[str] = set()
        self._panels: dict[bool, list[Panel]] = {}

    def relation(self, view: str) -> str:
        if view in LARGE:
            return f"({self.queries[view]})"
        if view not in self._stored:
            self.connection.execute(f"CREATE OR REPLACE TEMP TABLE iter_stored_{view} AS {self.queries[view]}")
            self._stored.add(view)
        return f"iter_stored_{view}"

    def rows(self, query: str, *parameters: object) -> Rows:
        """In the query, `{name}` stands for that view."""
        relations = {view: self.relation(view) for view in views_in(query)}
        return self.connection.execute(query.format_map(relations), parameters).fetchall()

    def panels(self, metric: str = "t_malleability") -> list[Panel]:
        """The one with the most runs comes first."""
        by_plan = metric == "t_total"
        if by_plan not in self._panels:
            self._panels[by_plan] = self._find_panels(by_plan)
        return self._panels[by_plan]

    def _find_panels(self, by_plan: bool) -> list[Panel]:
        setups = self.rows(
            """SELECT campaign, workload, measuring, plan, conditions, setup, series,
                coalesce(list(DISTINCT np || '→' || nc) FILTER (nc IS NOT NULL), []),
                count(DISTINCT run_id) AS runs, min(run_id) AS first_run
            FROM {groups} GROUP BY ALL ORDER BY runs DESC, first_run"""
        )
        alike: dict[tuple[str | None, ...], list[Panel]] = {}
        for campaign, workload, measuring, plan, conditions, setup, series, cells, runs, first_run in setups:
            key = (campaign, workload, measuring, plan if by_plan else None)
            known = alike.setdefault(key, [])
            fitting = (
                panel for panel in known if all(panel.cells.get(cell, conditions) == conditions for cell in cells)
            )
            panel = next(fitting, None)
            if panel is None:
                panel = Panel(*key, first_run)
                known.append(panel)
            panel.setups |= {setup, f"{plan}, {conditions}", conditions}
            panel.series |= {series, measuring}
            panel.cells |= dict.fromkeys(cells, conditions)
            panel.runs += runs
        return sorted((panel for known in alike.values() for panel in known), key=lambda panel: -panel.runs)

    def work_of(self, panel: Panel) -> str:
        """What its runs do, in words and units."""
        return self._workloads[panel.workload]

    def describe(self, panel: Panel) -> str:
        return "; ".join(filter(None, [panel.campaign, self.work_of(panel), panel.plan, panel.measuring]))

    @cached_property
    def _workloads(self) -> dict[str, str]:
        names = self.connection.execute(
            "SELECT dialect, code::INTEGER, label FROM iter.labels() WHERE field = 'stage_type'"
        )
        stage_names = {(dialect, code): label for dialect, code, label in names.fetchall()}
        runs = self.rows(
            """SELECT workload, coalesce(runs.dialect, CASE WHEN coding = 'lists' THEN 'D' ELSE 'C' END),
                Stage_Types, Stage_Times, Stage_Bytes, stage_capped, stage_involved_procs, phase_stages, runs.DR
            FROM {runs} AS runs
            JOIN (SELECT workload, min(run_id) AS run_id FROM {groups} GROUP BY workload) USING (run_id)
            LEFT JOIN (SELECT workload, max(coding) AS coding FROM {variants} GROUP BY workload) USING (workload)"""
        )
        return {workload: in_words(stage_names, *fields) for workload, *fields in runs}


def views_in(query: str) -> list[str]:
    return [view for _, view, _, _ in Formatter().parse(query) if view]
