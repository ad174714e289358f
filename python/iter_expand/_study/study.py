"""The part of a campaign that one figure or table shows, and the choices made for it."""

from collections import Counter
from dataclasses import dataclass, field
from string import Formatter

import duckdb

from iter_expand._core.errors import UsageError
from iter_expand._core.source import Source
from iter_expand._core.sql import Rows, literal

METRICS = {
    "t_malleability": "resize time",
    "t_spawn": "spawn time",
    "t_redistribution": "redistribution time",
    "t_total": "total time",
    "t_sr": "sync redistribution time",
    "t_ar": "async redistribution time",
    "t_us": "user's redistribution time",
    "t_rms": "resource manager's time",
    "t_spawn_real": "second spawn timer",
}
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


class NothingToShow(UsageError):
    """The data cannot give this figure or table."""


@dataclass
class Panel:
    """Runs of one campaign, workload and series, in which no cell has two setups."""

    campaign: str | None
    workload: str
    series: str
    setups: list[str] = field(default_factory=list)
    cells: set[str] = field(default_factory=set)
    runs: int = 0

    def __str__(self) -> str:
        return "; ".join(filter(None, [self.campaign, self.workload, self.series]))


class Analyses:
    """A source's views. Each is computed once, when it is first asked for."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, source: Source) -> None:
        self.connection, self.queries = connection, source.queries(connection)
        self._stored: set[str] = set()

    def relation(self, view: str) -> str:
        if view in LARGE:
            return f"({self.queries[view]})"
        if view not in self._stored:
            self.connection.execute(f"CREATE OR REPLACE TEMP TABLE iter_stored_{view} AS {self.queries[view]}")
            self._stored.add(view)
        return f"iter_stored_{view}"

    def rows(self, query: str) -> Rows:
        """In the query, `{name}` stands for that view."""
        return self.connection.execute(
            query.format_map({view: self.relation(view) for view in views_in(query)})
        ).fetchall()

    def panels(self) -> list[Panel]:
        """The one with the most runs comes first."""
        setups = self.rows(
            """SELECT campaign, workload, series, setup, list(DISTINCT np || '>' || nc) FILTER (nc IS NOT NULL),
                count(DISTINCT run_id) AS runs
            FROM {groups} GROUP BY ALL ORDER BY runs DESC, min(run_id)"""
        )
        by_series: dict[tuple[str, ...], list[Panel]] = {}
        for *key, setup, cells, runs in setups:
            known = by_series.setdefault(tuple(key), [])
            panel = next((panel for panel in known if panel.cells.isdisjoint(cells or ())), None)
            if panel is None:
                known.append(panel := Panel(*key))
            panel.setups.append(setup)
            panel.cells.update(cells or ())
            panel.runs += runs
        return sorted((panel for known in by_series.values() for panel in known), key=lambda panel: -panel.runs)


def views_in(query: str) -> list[str]:
    return [view for _, view, _, _ in Formatter().parse(query) if view]


@dataclass
class Study:
    analyses: Analyses
    panel: Panel
    metric: str = "t_malleability"
    wanted_baseline: str | None = None

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise UsageError(f"the metric must be one of {', '.join(METRICS)}, not {self.metric!r}")

    @classmethod
    def of(cls, analyses: Analyses, panel: int, metric: str, baseline: str | None) -> "Study":
        panels = analyses.panels()
        if not 1 <= panel <= len(panels):
            raise UsageError(
                f"the panel must be from 1 to {len(panels)}, not {panel}" if panels else "the source has no runs"
            )
        return cls(analyses, panels[panel - 1], metric, baseline)

    def rows(self, query: str, *parameters: object) -> Rows:
        """In the query, `{name}` stands for the rows of that view in this panel, and `$metric` for the metric."""
        scoped = {view: self._scoped(view) for view in views_in(query)}
        return self.analyses.connection.execute(
            query.replace("$metric", literal(self.metric)).format_map(scoped), parameters
        ).fetchall()

    def _scoped(self, view: str) -> str:
        panel = self.panel
        within = (
            f"series = {literal(panel.series)}"
            if view == "stage_breakdown"
            else f"setup IN (SELECT unnest({literal(panel.setups)}))"
        )
        return f"""(FROM {self.analyses.relation(view)}
            WHERE campaign IS NOT DISTINCT FROM {literal(panel.campaign)}
                AND workload = {literal(panel.workload)} AND {within})"""

    def names(self) -> list[str]:
        """Of the panel's variants, in their order."""
        return [
            name for (name,) in self.rows("SELECT variant_name FROM {variants} GROUP BY ALL ORDER BY min(variant_idx)")
        ]

    def baseline(self) -> str:
        """The one asked for, by name or label, or else the first of those that met another in most cells."""
        known = self.rows(
            "SELECT variant_name, variant, count(*) OVER (PARTITION BY cell) FROM {variants} ORDER BY variant_idx"
        )
        if not known:
            raise NothingToShow("no run has a resize")
        if self.wanted_baseline is None:
            return str(Counter([name for name, _, rivals in known if rivals > 1] or [known[0][0]]).most_common(1)[0][0])
        for name, label, _ in known:
            if self.wanted_baseline.casefold() in (name.casefold(), label.casefold()):
                return str(name)
        raise NothingToShow(
            f"no variant is called {self.wanted_baseline!r}; there are {', '.join(map(repr, self.names()))}"
        )

    def coding_advice(self) -> list[str]:
        has_codes = self.rows(
            "SELECT 1 FROM {variants} WHERE coding IS NULL AND regexp_matches(variant_name, '[SR]S=')"
        )
        if not has_codes:
            return []
        return [
            "The runs do not show how their strategies are coded. Give --dialect C or D for names in place of codes."
        ]
