"""What a person must know of a campaign. `page` makes a page of it, and `pdf` puts it on paper."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from functools import cached_property
from typing import NamedTuple

import duckdb

from iter_expand._core.errors import UsageError
from iter_expand._core.losses import Losses
from iter_expand._core.output import counted, sentence
from iter_expand._core.version import __version__
from iter_expand._study import captions
from iter_expand._study.analyses import Analyses
from iter_expand._study.choices import Choices
from iter_expand._study.printed import Printed
from iter_expand._study.study import Study, all_studies, unknown, variant_names

MOST_FINDINGS = 50
MOST_WORKLOADS = 8
MISPAIRED = "The iterations are not shown, as the repetitions of some files are mispaired. The findings say which."


class Heading(NamedTuple):
    level: int
    text: str


Text = Heading | str | Printed


def is_mispairing(error: duckdb.Error) -> bool:
    """The timers of such runs are sound, so a report shows those."""
    return "mispaired_repetitions" in str(error)


@dataclass
class Report:
    analyses: Analyses
    title: str
    losses: Losses
    choices: Choices

    def __post_init__(self) -> None:
        self.analyses.ensure_metric(self.choices.metric)
        baseline = self.choices.baseline
        # A panel may lack the baseline, but not all.
        if baseline is not None and not any(study.called(baseline) for study in self.studies):
            raise UsageError(unknown("variant", baseline, variant_names(self.studies)))

    @cached_property
    def studies(self) -> list[Study]:
        return all_studies(self.analyses, self.choices)

    def measured(self) -> Iterator[Text]:
        yield Heading(2, "What was measured")
        studies = all_studies(self.analyses, replace(self.choices, metric="t_malleability"))
        if not studies:
            yield sentence(self.analyses.source.why_empty())
        for study in studies[:MOST_WORKLOADS]:
            panel = study.panel
            extent = f"{counted(panel.runs, 'run')} of {counted(len(study.all_variants), 'variant')}"
            extent += f" in {counted(len(panel.cells), 'cell')}"
            name = f"{panel.campaign}: " if panel.campaign else ""
            yield f"{name}{extent}. An iteration is {panel.work}."
        if len(studies) > MOST_WORKLOADS:
            yield f"And {len(studies) - MOST_WORKLOADS} more workloads, with fewer runs."
        yield self._origin()
        yield from captions.of_source(replace(self.analyses.source, accept=None))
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
        runs = self.analyses.rows(
            """SELECT campaign, count(*) FILTER (NOT is_excluded), count(*) FILTER (is_excluded)
            FROM {keyed_runs} SEMI JOIN {counted_runs} USING (run_id) JOIN {run_facts} USING (run_id)
            GROUP BY ALL ORDER BY ALL"""
        )
        reasons = self.losses.earlier() + self.losses.sentences()
        for campaign, _, negative in runs:
            if negative:
                of_campaign = f" of {campaign}" if campaign else ""
                reasons.append(f"left out {counted(negative, 'run')}{of_campaign} with a negative timer")
        if self.choices.rules.drop_outliers:
            reasons.append("each metric's outliers are dropped from its statistics")
        yield Heading(2, "Runs left out")
        analysed = f"{sum(kept for _, kept, _ in runs)} of {counted(self.losses.runs, 'run')} are analysed."
        yield analysed if reasons else f"{analysed} None is left out."
        yield from map(sentence, reasons)
        for study in self.studies[:MOST_WORKLOADS]:
            for remark in study.too_few():
                yield f"{study.panel.campaign}: {remark}" if study.panel.campaign else remark
        card = self.analyses.card("findings")
        kinds = f"SELECT replace(kind, '_', ' '), count(*) FROM {card} GROUP BY ALL ORDER BY ALL"
        if found := [f"{kind} ({count})" for kind, count in self.analyses.fetch(kinds)]:
            yield f"Listed under Findings: {', '.join(found)}."

    def findings(self) -> Iterator[Text]:
        yield Heading(2, "Findings")
        rows = self.analyses.fetch(f"FROM {self.analyses.card('findings')}")
        headings = ["Severity", "Kind", "Campaign", "Place", "Run", "Detail"]
        yield Printed(headings, rows[:MOST_FINDINGS]) if rows else "No errors, warnings, gaps or duplicates."
        if len(rows) > MOST_FINDINGS:
            yield f"And {len(rows) - MOST_FINDINGS} more."


def _day(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, timezone.utc):%Y-%m-%d}"
