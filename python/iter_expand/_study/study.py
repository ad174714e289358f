"""The part of a campaign that one figure or table shows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from iter_expand._core.errors import UsageError
from iter_expand._core.output import counted
from iter_expand._core.sql import Rows, literal
from iter_expand._study.analyses import Analyses, Panel, views_in
from iter_expand._study.choices import DIRECTIONS, FEWEST_RUNS, Choices, NothingToShow
from iter_expand._study.looks import Variant

MOST_NAMED_CELLS = 6


@dataclass
class Study:
    analyses: Analyses
    panel: Panel
    choices: Choices
    all_variants: list[Variant]
    # Beside another campaign, a short name may stand for another variant there.
    needs_full_names: bool = False

    @property
    def metric(self) -> str:
        return self.choices.metric

    @property
    def metric_in_words(self) -> str:
        named = self.analyses.metrics.get(self.metric)
        return named.words if named else self.metric

    @property
    def metric_as_heading(self) -> str:
        return self.metric_in_words.capitalize() if self.metric in self.analyses.metrics else self.metric

    @property
    def unit(self) -> str:
        """To follow a heading. That of an expression is not known."""
        return " (s)" if self.metric in self.analyses.metrics else ""

    def rows(self, query: str, *parameters: object) -> Rows:
        """In the query, `{name}` is this panel's rows of that view, for the chosen metric and variants.

        Besides, `{winners}` is the report's card, `{values}` is `resize_metrics` with its cell, `{timers}` is
        `resize_summary` of all timers, and `{counted}` is the rows of `run_variants` that the analyses count.
        """
        relations = {name: self._scoped(name) for name in views_in(query)}
        return self.analyses.connection.execute(query.format_map(relations), parameters).fetchall()

    def options(self, view: str) -> dict[str, object]:
        """A view that sets variants against a baseline or a twin needs that one too, shown or not."""
        labels = list(self.variants) if self.choices.variants and view not in ("alpha", "variants") else []
        if labels and view in ("speedups", "speedup_range"):
            labels.append(self.baseline().variant)
        return {"metric": self.metric, "variants": sorted(set(labels)) or None}

    def _scoped(self, name: str) -> str:
        analyses, options = self.analyses, self.options(name)
        if name == "counted":
            runs, ids = self._scoped("run_variants"), analyses.relation("counted_runs")
            return f"(FROM {runs} SEMI JOIN {ids} USING (run_id) WHERE NOT is_excluded)"
        if name == "winners":
            plan = "" if self.panel.plan is None else f" AND plan = {literal(self.panel.plan)}"
            return f"(FROM {analyses.card(name, **options)} WHERE panel = {self.panel.panel}{plan})"
        if name == "values":
            return f"(SELECT np || '→' || nc AS cell, * FROM {self._scoped('resize_metrics')} WHERE value IS NOT NULL)"
        if name == "timers":
            name, options = "resize_summary", options | {"metric": None}
        column = "series" if name in ("stage_breakdown", "speedup_range") else "setup"
        return f"(FROM {analyses.relation(name, **options)} WHERE {self.panel.condition(column)})"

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
        usual = variant.full_name if self.needs_full_names else variant.variant_name
        return next((new for old, new in self.choices.rename.items() if variant.is_called(old)), usual)

    @cached_property
    def names(self) -> dict[str, str]:
        """Of all its variants, by their labels."""
        return {own.variant: self.name(own) for own in self.all_variants}

    def name_of_run(self, labels: str) -> str:
        """A run has a variant for each resize."""
        return "; ".join(self.names.get(label, label) for label in labels.split("; "))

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
        """The one asked for. Otherwise, of those that meet a rival in what is shown, the engine's first."""
        if not self.all_variants:
            raise NothingToShow("no run has a resize")
        if self.choices.baseline is not None:
            if found := self.called(self.choices.baseline):
                return found[0]
            raise NothingToShow(unknown("variant", self.choices.baseline, variant_names([self])))
        entered = self.shown("SELECT cell, variant FROM {variants}")
        sizes = Counter(cell for cell, _ in entered)
        rivals = [self.variants[variant] for cell, variant in entered if sizes[cell] > 1]
        return min(rivals or self.all_variants, key=lambda own: own.baseline_rank)

    def without_metric(self) -> NothingToShow:
        recorded = self.rows("SELECT DISTINCT metric FROM {timers} WHERE max > 0 ORDER BY metric")
        others = f"; these runs have {', '.join(metric for (metric,) in recorded)}" if recorded else ""
        return NothingToShow(f"no resize has a {self.metric} above 0{others}")

    def too_few(self) -> list[str]:
        """A sentence, if some cell that is shown has a variant with too few runs."""
        found = self.shown(f"SELECT cell, variant FROM {{resize_summary}} WHERE n < {FEWEST_RUNS}")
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
        panels = self.analyses.panels(self.choices.uses("t_total"))
        if self.choices.campaigns:
            panels = [panel for panel in panels if panel.campaign == self.panel.campaign]
        if len(panels) > 1 and self.choices.panel is None and self.choices.run is None:
            said.append(
                f"the runs form {len(panels)} panels that cannot be compared. This is panel "
                f"{panels.index(self.panel) + 1} ({self.panel}); choose another with panel=N"
            )
        return said

    def coding_advice(self) -> list[str]:
        if not any(own.has_codes for own in self.all_variants):
            return []
        return [
            "The runs do not show how their strategies are coded. Give --dialect C or D for names in place of codes."
        ]


def all_studies(analyses: Analyses, choices: Choices) -> list[Study]:
    """One for each panel."""
    variants = analyses.variants_by_panel()
    panels = analyses.panels(choices.uses("t_total"))
    return [Study(analyses, panel, choices, variants.get(panel.panel, [])) for panel in panels]


def studies_of(analyses: Analyses, choices: Choices) -> list[Study]:
    """One for each campaign that is chosen, or else one in all: the largest panel that has what is chosen."""
    analyses.ensure_metric(choices.metric)
    studies = all_studies(analyses, choices)
    if not studies:
        raise UsageError(analyses.source.why_empty())
    _require("campaign", choices.campaigns, [study.panel.campaign for study in studies if study.panel.campaign])
    groups = [[study for study in studies if study.panel.campaign == name] for name in choices.campaigns] or [studies]
    if choices.panel is not None:
        most = min(map(len, groups))
        if not 1 <= choices.panel <= most:
            raise UsageError(f"the panel must be from 1 to {most}, not {choices.panel}")
        groups = [[group[choices.panel - 1]] for group in groups]
    candidates = [study for group in groups for study in group]
    names = {(own.variant, own.variant_name) for study in candidates for own in study.all_variants}
    if len(groups) > 1 and not len(names) == len(dict(names)) == len({name for _, name in names}):
        for study in candidates:
            study.needs_full_names = True
    if choices.cells or choices.directions:
        _require("cell", choices.cells, [cell for study in candidates for cell in study.panel.cells])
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
