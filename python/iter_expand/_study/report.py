"""What a person must know of a campaign. `explorer` makes a page of it, and `pdf` puts it on paper."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from typing import NamedTuple

from iter_expand._core.errors import UsageError
from iter_expand._core.losses import Losses
from iter_expand._core.output import counted, sentence
from iter_expand._core.sql import Rows
from iter_expand._core.version import __version__
from iter_expand._study.analyses import Analyses
from iter_expand._study.choices import Choices
from iter_expand._study.printed import Printed
from iter_expand._study.study import Study, unknown, variant_names

MOST_FINDINGS = 50
MOST_WORKLOADS = 8


class Heading(NamedTuple):
    level: int
    text: str


Text = Heading | str | Printed


@dataclass
class Report:
    analyses: Analyses
    title: str
    losses: Losses
    choices: Choices

    def __post_init__(self) -> None:
        baseline = self.choices.baseline
        studies = self.studies(self.choices.metric)
        # A panel may lack the baseline, but not all.
        if baseline is not None and not any(study.called(baseline) for study in studies):
            raise UsageError(unknown("variant", baseline, variant_names(studies)))

    def studies(self, metric: str) -> list[Study]:
        choices = replace(self.choices, metric=metric)
        return [Study(self.analyses, panel, choices) for panel in self.analyses.panels(metric)]

    def measured(self) -> Iterator[Text]:
        yield Heading(2, "What was measured")
        studies = self.studies("t_malleability")
        for study in studies[:MOST_WORKLOADS]:
            panel = study.panel
            extent = f"{counted(panel.runs, 'run')} of {counted(len(study.all_variants), 'variant')}"
            extent += f" in {counted(len(panel.cells), 'cell')}"
            name = f"{panel.campaign}: " if panel.campaign else ""
            yield f"{name}{extent}. An iteration is {self.analyses.work_of(panel)}."
        if len(studies) > MOST_WORKLOADS:
            yield f"And {len(studies) - MOST_WORKLOADS} more workloads, with fewer runs."
        yield self._origin()
        for step in self.losses.history:
            yield sentence(str(step))

    def _origin(self) -> str:
        """A run holds no date, so the files' own must do."""
        source = self.analyses.source
        files = source.files(self.analyses.connection)
        origin = f"Read from {self.title} ({counted(len(files), 'file')} of runs"
        if days := sorted({_day(os.path.getmtime(file.path)) for file in files if os.path.isfile(file.path)}):
            origin += f", last written on {days[0]}" if len(days) == 1 else f", written from {days[0]} to {days[-1]}"
        origin += ")"
        if options := source.given_options():
            origin += " with " + ", ".join(f"{key}={value!r}" for key, value in options.items())
        return f"{origin}. Reported on {datetime.now(timezone.utc):%Y-%m-%d} by iter-expand {__version__}."

    def left_out(self) -> Iterator[Text]:
        rows = self.analyses.rows
        [(kept, negative)] = rows(
            "SELECT count(*) FILTER (NOT is_excluded), count(*) FILTER (is_excluded) FROM {run_variants}"
        )
        reasons = self.losses.earlier() + self.losses.sentences()
        if negative:
            reasons.append(f"left out {counted(negative, 'run')} with a negative timer")
        yield Heading(2, "Runs left out")
        analysed = f"{kept} of {counted(self.losses.runs, 'run')} are analysed."
        yield analysed if reasons else f"{analysed} None is left out."
        yield from map(sentence, reasons)
        for study in self.studies(self.choices.metric)[:MOST_WORKLOADS]:
            for remark in study.too_few():
                yield f"{study.panel.campaign}: {remark}" if study.panel.campaign else remark
        gaps = rows("SELECT replace(gap, '_', ' '), count(*) FROM {campaign_gaps} GROUP BY ALL ORDER BY ALL")
        [(warnings,)] = rows("SELECT count(*) FROM {findings} WHERE severity = 'warning'")
        if found := [f"{gap} ({count})" for gap, count in [*gaps, ("warnings", warnings)] if count]:
            yield f"Listed under Findings: {', '.join(found)}."
        mixed = "SELECT replace(sizes, '>', '→'), detail FROM {campaign_gaps} WHERE gap = 'mixed_sources' LIMIT 3"
        for sizes, detail in rows(mixed):
            yield f"Runs that clearly differ are pooled in {sizes}: {detail}."

    def findings(self) -> Iterator[Text]:
        yield Heading(2, "Findings")
        findings = self.analyses.rows(
            """SELECT severity, check_name, parse_filename(filename), run_id, group_idx, detail
            FROM {findings} ORDER BY severity, run_id"""
        )
        yield from _listed(
            ["Severity", "Check", "File", "Run", "Group", "Detail"], findings, "No errors and no warnings."
        )
        gaps = self.analyses.rows(
            "SELECT gap, replace(sizes, '>', '→'), variant_name, n, expected, run_id, duplicate_of FROM {campaign_gaps}"
        )
        yield from _listed(
            ["Gap", "Processes", "Variant", "Runs", "Expected", "Run", "Copy of"], gaps, "No gaps and no duplicates."
        )


def _day(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, timezone.utc):%Y-%m-%d}"


def _listed(headings: list[str], rows: Rows, if_empty: str) -> Iterator[Text]:
    yield Printed(headings, rows[:MOST_FINDINGS]) if rows else if_empty
    if len(rows) > MOST_FINDINGS:
        yield f"And {len(rows) - MOST_FINDINGS} more."
