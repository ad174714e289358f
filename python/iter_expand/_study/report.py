"""What a person must know of a campaign, in order. `pages` puts it on paper."""

from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.figure import Figure

from iter_expand._core.errors import UsageError
from iter_expand._core.losses import Losses
from iter_expand._core.output import counted
from iter_expand._core.workers import progress
from iter_expand._study import figures
from iter_expand._study.printed import Printed
from iter_expand._study.study import METRICS, Analyses, NothingToShow, Study

MOST_FINDINGS = 50
MOST_PANELS = 8
TITLES = {
    "heatmap": "Winners",
    "box": "Spread",
    "speedup": "Speedups",
    "alpha": "The cost of resizing in the background",
    "omega": "Slowdown during a resize",
    "timeline": "Iteration time across a resize",
    "stages": "Stages",
}
WINNERS = """
SELECT cell, max(variant_name) FILTER (chosen), max(median) FILTER (chosen), max(n) FILTER (chosen),
    CASE WHEN max(n_ranked) = 1 THEN 'the only variant that ran'
        ELSE coalesce('ties with ' || string_agg(variant_name, ', ' ORDER BY rank)
            FILTER (tied_with_best AND NOT chosen), 'wins alone') END
FROM {best_variants} WHERE metric = $metric AND rank IS NOT NULL GROUP BY np, nc, cell ORDER BY np, nc"""


class Heading(NamedTuple):
    level: int
    text: str


Element = Heading | str | Printed | Figure


def elements(analyses: Analyses, title: str, losses: Losses, metric: str, baseline: str | None) -> Iterator[Element]:
    studies = [Study(analyses, panel, metric, baseline) for panel in analyses.panels()]
    if baseline is not None:
        _find_baseline(studies)
    yield Heading(1, title)
    yield from _left_out(analyses, losses)
    for number, study in enumerate(progress(studies[:MOST_PANELS], "figures"), 1):
        yield Heading(
            2,
            f"Panel {number} of {len(studies)}: {counted(study.panel.runs, 'run')}" if len(studies) > 1 else "Results",
        )
        yield from [str(study.panel), *study.coding_advice()]
        yield from _results(study)
    if len(studies) > MOST_PANELS:
        rest = len(studies) - MOST_PANELS
        yield f"The {rest} panels with the fewest runs are not drawn. Draw each with `iter-expand figure --panel`."
    yield Heading(2, "Findings")
    findings = """SELECT severity, check_name, parse_filename(filename), run_id, group_idx, detail
        FROM {findings} ORDER BY severity, run_id"""
    yield from _listed(
        ["Severity", "Check", "File", "Run", "Group", "Detail"], analyses.rows(findings), "No errors and no warnings."
    )
    gaps = "SELECT gap, replace(sizes, '>', '→'), variant_name, n, expected, run_id, duplicate_of FROM {campaign_gaps}"
    yield from _listed(
        ["Gap", "Processes", "Variant", "Runs", "Expected", "Run", "Copy of"],
        analyses.rows(gaps),
        "No gaps and no duplicates.",
    )


def _find_baseline(studies: list[Study]) -> None:
    """A panel may lack it, but not all."""
    failure = None
    for study in studies:
        try:
            study.baseline()
            return
        except NothingToShow as error:
            failure = failure or error
    raise UsageError(str(failure or "the source has no runs"))


def _left_out(analyses: Analyses, losses: Losses) -> Iterator[Element]:
    [(kept, negative)] = analyses.rows(
        "SELECT count(*) FILTER (NOT is_excluded), count(*) FILTER (is_excluded) FROM {run_variants}"
    )
    reasons = losses.sentences() + [f"left out {counted(negative, 'run')} with a negative timer"] * (negative > 0)
    yield Heading(2, "Runs left out")
    yield f"{kept} of {counted(losses.runs, 'run')} are analysed." + " None is left out." * (not reasons)
    yield from (f"{reason[0].upper()}{reason[1:]}." for reason in reasons)
    gaps = analyses.rows("SELECT replace(gap, '_', ' '), count(*) FROM {campaign_gaps} GROUP BY ALL ORDER BY ALL")
    [(warnings,)] = analyses.rows("SELECT count(*) FROM {findings} WHERE severity = 'warning'")
    if found := [f"{gap} ({count})" for gap, count in [*gaps, ("warnings", warnings)] if count]:
        yield f"Listed under Findings: {', '.join(found)}."
    for sizes, detail in analyses.rows(
        "SELECT replace(sizes, '>', '→'), detail FROM {campaign_gaps} WHERE gap = 'mixed_sources' LIMIT 3"
    ):
        yield f"Runs that clearly differ are pooled in {sizes}: {detail}."


def _results(study: Study) -> Iterator[Element]:
    for kind, heading in TITLES.items():
        yield Heading(3, heading)
        try:
            yield figures.draw(study, kind)
        except NothingToShow as reason:
            yield f"Not drawn: {reason}."
        if kind == "heatmap" and (winners := study.rows(WINNERS)):
            yield Printed(["Cell", "Variant", f"Median {METRICS[study.metric]} (s)", "n", "Contest"], winners)


def _listed(headings: list[str], rows: list[tuple[object, ...]], if_empty: str) -> Iterator[Element]:
    yield Printed(headings, rows[:MOST_FINDINGS]) if rows else if_empty
    if len(rows) > MOST_FINDINGS:
        yield f"And {len(rows) - MOST_FINDINGS} more."
