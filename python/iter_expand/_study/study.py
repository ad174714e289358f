"""The part of a campaign that one figure or table shows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from iter_expand._core.errors import UsageError
from iter_expand._core.output import counted
from iter_expand._core.sql import Rows, literal
from iter_expand._study.analyses import Analyses, Panel, views_in
from iter_expand._study.choices import DIRECTIONS, EQUAL_PROGRESS, FEWEST_RUNS, Choices, NothingToShow
from iter_expand._study.variants import Variant

MOST_NAMED_CELLS = 6
KEYS = "np, nc, cell, direction, variant, variant_name"
# What figures and tables read, for the chosen metric. Each is a query like those that `Study.rows` takes.
DERIVED = {
    "values": f"""SELECT {KEYS}, run_id, resize_idx, value FROM {{resize_metrics}}
        JOIN (SELECT {KEYS} FROM {{variants}}) USING (np, nc, variant) WHERE metric = $metric AND value IS NOT NULL""",
    "summary": "FROM {resize_summary} WHERE metric = $metric",
    "ratios": "FROM {speedups} WHERE metric = $metric",
    "winners": "FROM {best_variants} WHERE metric = $metric",
}
# No run records the time to equal progress. It is a run's resize time, plus its variant's time to catch up.
OF_EQUAL_PROGRESS = {
    "values": f"""SELECT {KEYS}, run_id, resize_idx, value + catching_up AS value FROM {{resize_metrics}}
        JOIN (SELECT {KEYS}, t_equal_progress - t_malleability AS catching_up FROM {{equal_progress}})
            USING (np, nc, variant)
        WHERE metric = 't_malleability' AND value + catching_up IS NOT NULL""",
    "summary": f"SELECT {KEYS}, unnest(iter_describe(list(value))) FROM {{values}} GROUP BY {KEYS}",
    "ratios": """SELECT own.*, base.variant AS baseline, base.variant_name AS baseline_name, base.n AS baseline_n,
            base.median / nullif(own.median, 0) AS speedup,
            iter_ratio_interval(speedup, own.log_median_se, base.log_median_se).low AS ci_low,
            iter_ratio_interval(speedup, own.log_median_se, base.log_median_se).high AS ci_high
        FROM {summary} AS own JOIN {summary} AS base ON base.cell = own.cell AND base.variant <> own.variant""",
}
# For a contest that no view holds: of that metric, or among some of the variants.
OWN_WINNERS = f"""SELECT {KEYS}, n, median, verdict.*, verdict.rank = 1 AS chosen FROM (
        SELECT cell, unnest(list(variant ORDER BY variant)) AS variant,
            unnest(iter_contest(list(sample ORDER BY variant), 'ranks', 0.05, 0)) AS verdict
        FROM (SELECT cell, variant, list(value) AS sample FROM {{values}} GROUP BY ALL HAVING median(value) > 0)
        GROUP BY cell
    ) JOIN {{summary}} USING (cell, variant)"""


@dataclass
class Study:
    analyses: Analyses
    panel: Panel
    choices: Choices

    @property
    def metric(self) -> str:
        return self.choices.metric

    def rows(self, query: str, *parameters: object) -> Rows:
        """In the query, `{name}` is this panel's rows of a view or of `DERIVED`, and `$metric` the metric."""
        return self.analyses.connection.execute(self._expanded(query), parameters).fetchall()

    def _expanded(self, query: str) -> str:
        derived = dict(DERIVED)
        if self.metric == EQUAL_PROGRESS:
            derived |= OF_EQUAL_PROGRESS
        if self.metric == EQUAL_PROGRESS or self.choices.variants:
            derived["winners"] = OWN_WINNERS
        relations = {
            name: f"({self._expanded(derived[name])})" if name in derived else self._scoped(name)
            for name in views_in(query)
        }
        return query.replace("$metric", literal(self.metric)).format_map(relations)

    def _scoped(self, view: str) -> str:
        column = "series" if view in ("stage_breakdown", "speedup_range") else "setup"
        within = self.panel.condition(column)
        if view == "resize_metrics" and self.choices.variants:
            within += f" AND list_contains({literal(list(self.variants))}::VARCHAR[], variant)"
        return f"(FROM {self.analyses.relation(view)} WHERE {within})"

    @cached_property
    def all_variants(self) -> list[Variant]:
        query = f"SELECT {', '.join(Variant._fields)} FROM {{variants}} GROUP BY ALL ORDER BY min(variant_idx)"
        return list(map(Variant._make, self.rows(query)))

    @cached_property
    def variants(self) -> dict[str, Variant]:
        """Those that are shown, in order, by their labels."""
        if not self.choices.variants:
            return {own.variant: own for own in self.all_variants}
        return {own.variant: own for name in self.choices.variants for own in self.called(name)}

    def called(self, name: str) -> list[Variant]:
        """A variant goes by its label, its short name, its full name and the name that the user gave it."""
        return [own for own in self.all_variants if own.is_called(name) or self.name(own) == name]

    def name(self, variant: Variant) -> str:
        return next((new for old, new in self.choices.rename.items() if variant.is_called(old)), variant.full_name)

    @cached_property
    def all_cells(self) -> dict[str, str]:
        """Each cell's direction."""
        return dict(
            self.rows("SELECT cell, direction FROM {variants} GROUP BY np, nc, cell, direction ORDER BY np, nc")
        )

    @cached_property
    def cells(self) -> dict[str, str]:
        """Those that are shown, in order."""
        cells = [cell for cell in self.choices.cells or self.all_cells if cell in self.all_cells]
        if self.choices.directions:
            cells = [cell for way in self.choices.directions for cell in cells if self.all_cells[cell] == way]
        return {cell: self.all_cells[cell] for cell in cells}

    def shown(self, query: str, *parameters: object) -> Rows:
        """The rows of a query whose first two columns are cell and variant: the chosen ones, in the chosen order."""
        cells = {cell: place for place, cell in enumerate(self.cells)}
        variants = {variant: place for place, variant in enumerate(self.variants)}
        kept = [row for row in self.rows(query, *parameters) if row[0] in cells and row[1] in variants]
        return sorted(kept, key=lambda row: (cells[row[0]], variants[row[1]]))

    def baseline(self) -> Variant:
        """The one asked for. Otherwise the one that shares most cells with another variant, and of those the first."""
        if not self.all_variants:
            raise NothingToShow("no run has a resize")
        if self.choices.baseline is not None:
            if found := self.called(self.choices.baseline):
                return found[0]
            raise NothingToShow(unknown("variant", self.choices.baseline, variant_names([self])))
        entered = self.shown("SELECT cell, variant FROM {variants}")
        sizes = Counter(cell for cell, _ in entered)
        contests = Counter(variant for cell, variant in entered if sizes[cell] > 1)
        if not contests:
            return self.all_variants[0]
        return max(self.variants.values(), key=lambda own: contests[own.variant])

    def without_metric(self) -> NothingToShow:
        recorded = self.rows("SELECT DISTINCT metric FROM {resize_summary} WHERE max > 0 ORDER BY metric")
        others = f"; these runs have {', '.join(metric for (metric,) in recorded)}" if recorded else ""
        return NothingToShow(f"no resize has a {self.metric} above 0{others}")

    def too_few(self) -> list[str]:
        """A sentence, if some cell that is shown has a variant with too few runs."""
        found = self.shown(f"SELECT cell, variant FROM {{summary}} WHERE n < {FEWEST_RUNS}")
        cells = list(dict.fromkeys(cell for cell, _ in found))
        if not cells:
            return []
        where = ", ".join(cells) if len(cells) <= MOST_NAMED_CELLS else f"{len(cells)} of {len(self.cells)} cells"
        return [f"Too few runs to test in {where}: a variant has fewer than {FEWEST_RUNS}."]

    def remarks(self) -> list[str]:
        """What a figure or a table of this study does not show."""
        said = [*self.coding_advice(), *self.too_few()]
        [(negative,)] = self.rows("SELECT count(*) FROM {run_variants} WHERE is_excluded")
        if negative:
            said.append(f"left out {counted(negative, 'run')} with a negative timer")
        panels = self.analyses.panels(self.metric)
        if self.choices.campaigns:
            panels = [panel for panel in panels if panel.campaign == self.panel.campaign]
        if len(panels) > 1 and self.choices.panel is None and self.choices.run is None:
            said.append(
                f"the runs form {len(panels)} panels that cannot be compared. This is panel "
                f"{panels.index(self.panel) + 1} ({self.analyses.describe(self.panel)}); choose another with panel=N"
            )
        return said

    def coding_advice(self) -> list[str]:
        if not self.rows("SELECT 1 FROM {variants} WHERE coding IS NULL AND regexp_matches(full_name, '[SR]S=')"):
            return []
        return [
            "The runs do not show how their strategies are coded. Give --dialect C or D for names in place of codes."
        ]


def studies_of(analyses: Analyses, choices: Choices) -> list[Study]:
    """One for each campaign that is chosen, or else one in all: the largest panel that has what is chosen."""
    studies = [Study(analyses, panel, choices) for panel in analyses.panels(choices.metric)]
    if not studies:
        raise UsageError("the source has no runs")
    _require("campaign", choices.campaigns, [study.panel.campaign for study in studies if study.panel.campaign])
    groups = [[study for study in studies if study.panel.campaign == name] for name in choices.campaigns] or [studies]
    if choices.panel is not None:
        most = min(map(len, groups))
        if not 1 <= choices.panel <= most:
            raise UsageError(f"the panel must be from 1 to {most}, not {choices.panel}")
        groups = [[group[choices.panel - 1]] for group in groups]
    candidates = [study for group in groups for study in group]
    if choices.cells or choices.directions:
        _require("cell", choices.cells, [cell for study in candidates for cell in study.all_cells])
        ways = {way for study in candidates for way in study.all_cells.values()}
        _require("direction", choices.directions, [way for way in DIRECTIONS if way in ways])
    for name in [*choices.variants, *choices.rename]:
        is_campaign = name in choices.rename and name in choices.campaigns
        if not is_campaign and not any(study.called(name) for study in candidates):
            raise UsageError(unknown("variant", name, variant_names(candidates)))
    return [next(filter(_has_choices, group), group[0]) for group in groups]


def _has_choices(study: Study) -> bool:
    if study.choices.run is not None:
        return bool(study.rows("SELECT 1 FROM {run_variants} WHERE run_id = ?", study.choices.run))
    is_narrowed = study.choices.cells or study.choices.directions or study.choices.variants
    return not is_narrowed or bool(study.shown("SELECT cell, variant FROM {variants}"))


def _require(kind: str, wanted: list[str], known: list[str]) -> None:
    for name in wanted:
        if name not in known:
            raise UsageError(unknown(kind, name, map(repr, known)))


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    others = ", ".join(dict.fromkeys(known))
    return f"no {kind} is called {name!r}; " + (f"there are {others}" if others else "these runs have none")


def variant_names(studies: list[Study]) -> list[str]:
    return [f"{own.variant_name!r} ({own.full_name})" for study in studies for own in study.all_variants]
