"""A campaign in Python. Each command of `iter-expand` is a few lines over it."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import duckdb

from iter_expand._core.copies import Copies
from iter_expand._core.errors import UsageError, users_errors
from iter_expand._core.history import Step, as_json
from iter_expand._core.loading import connect
from iter_expand._core.losses import Losses, count_copies
from iter_expand._core.output import say, whole_file
from iter_expand._core.signals import interruptible
from iter_expand._core.source import Paths, Source, accepted, joined
from iter_expand._core.sql import hold_sources, name, quiet, value_of
from iter_expand._core.version import __version__
from iter_expand._core.views import View
from iter_expand._core.workers import working
from iter_expand._export import databases, overlap
from iter_expand._export import runs as stored
from iter_expand._study import tables
from iter_expand._study.analyses import Analyses
from iter_expand._study.checks import doubts_of_analyses
from iter_expand._study.choices import Choices, Names, Rules
from iter_expand._study.page import write_page
from iter_expand._study.printed import WRITERS, Printed, as_html
from iter_expand._study.report import Report
from iter_expand._study.study import Study, all_studies, studies_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Kind = Literal[
    "heatmap", "box", "speedup", "alpha", "omega", "timeline", "stages", "parts", "repetitions", "run", "scaling"
]
Output = str | os.PathLike[str]
MOST_SHOWN = 20


class Reading(NamedTuple):
    """One job's view of a campaign. All queries on its connection see the same runs."""

    connection: duckdb.DuckDBPyConnection
    source: Source
    losses: Losses


class Campaign:
    """The runs of a source, as `iter_expand.open` gives them.

    Each table and view is an attribute that gives a DuckDB relation, as in `campaign.iterations.df()`. It reads the
    source afresh each time. `connection` is the campaign's own DuckDB connection.
    """

    runs = View()
    groups = View()
    resizes = View()
    iterations = View()
    stages = View()
    progress = View()
    timings = View()
    findings = View()
    sync_iterations = View()
    async_iterations = View()
    parent_groups = View()
    variants = View()
    run_variants = View()
    group_variants = View()
    resize_metrics = View()
    run_summary = View()
    resize_summary = View()
    repetitions_needed = View()
    speedups = View()
    speedup_range = View()
    equal_progress = View()
    best_variants = View()
    omega = View()
    alpha = View()
    dynamic_coherence = View()
    stage_breakdown = View()
    timeline = View()
    resize_payoff = View()
    outliers = View()
    campaign_gaps = View()
    group_labels = View()
    phase_labels = View()
    stage_labels = View()
    labelled_iterations = View()
    labelled_stages = View()

    def __init__(self, source: Source, title: str, copies: Copies | None = None) -> None:
        self.connection: duckdb.DuckDBPyConnection = interruptible(connect())
        self._source = source
        self._title = title
        self._copies = copies or Copies()
        self._has_views = False
        self._owns_copies = True
        with users_errors():
            source.ensure_condition(self.connection)
            self.connection.execute(f"DESCRIBE FROM {source.rows('iterations')}")
            self._definitions = {definition.name: definition for definition in source.definitions(self.connection)}

    def view(self, name: str, **options: object) -> duckdb.DuckDBPyRelation:
        """A table or a view with options of its own, as in `view("best_variants", level=0.01)`.

        An option that is given here overrides that of `open`.
        """
        if name not in self._definitions:
            raise UsageError(f"the name must be one of {', '.join(self._definitions)}, not {name!r}")
        known = self._definitions[name].options
        with users_errors():
            if unknown := [option for option in options if option not in known]:
                raise UsageError(f"{name} has no option {unknown[0]!r}; it has {', '.join(known)}")
            query = value_of(self.connection, f"SELECT {self._source.query_text(name, **options)}")
            return self.connection.sql(query)

    def sql(self, query: str) -> duckdb.DuckDBPyRelation:
        """A query in which the tables and views go by their names, as in `sql("FROM iterations WHERE is_async")`."""
        with users_errors(has_users_sql=True):
            if not self._has_views:
                for view, definition in self._source.queries(self.connection).items():
                    self.connection.execute(f"CREATE TEMP VIEW {name(view)} AS {definition}")
                self._has_views = True
            return self.connection.sql(query)

    def figure(
        self,
        kind: Kind,
        *,
        metric: str = "t_malleability",
        baseline: str | None = None,
        panel: int | None = None,
        campaign: Names = None,
        direction: Names = None,
        cell: Names = None,
        variant: Names = None,
        run: int | None = None,
        rename: Mapping[str, str] | None = None,
        scale: Literal["log", "linear"] | None = None,
        size: tuple[float, float] | None = None,
        caption: bool = False,
        ax: "Axes | Sequence[Axes] | None" = None,
        ylim: tuple[float, float] | None = None,
        **rules: Any,
    ) -> "Figure":
        """A figure for a paper. Its caption is printed, for you to paste.

        Args:
            kind: heatmap, box, speedup, alpha, omega, timeline, stages, parts, repetitions, run or scaling.
            metric: What to show, such as "t_spawn", "t_total", "t_equal_progress" or "t_spawn + t_sr".
            baseline: The variant that speedups are measured against.
            panel: Runs that did different work form separate panels. This chooses the Nth largest.
            campaign: The campaign to show. Those of a list stand side by side.
            direction: "expand", "shrink" or "same", or a list of those.
            cell: The cells to show, in that order, each written "2→8" or "2->8".
            variant: The variants to show, in that order, each by its short or its full name.
            run: The `run_id` that the kind "run" draws.
            rename: Other names for variants and campaigns.
            scale: Of the values. The default depends on their range.
            size: Width and height in inches.
            caption: Put the caption into the picture.
            ax: Draw on these matplotlib Axes, one for each campaign. All cells then share them.
            ylim: The ends of the axis of values.
            rules: `drop_outliers`, `skip_iters`, and `choose`, `method`, `level`, `tolerance` and `bound` as for
                `best_variants`. Here `choose` is "lowest" unless you give it.
        """
        from matplotlib.axes import Axes

        from iter_expand._study.figures import Form, draw

        choices = Choices.of(
            campaign,
            direction,
            cell,
            variant,
            metric=metric,
            baseline=baseline,
            panel=panel,
            rename=rename or {},
            run=run,
            rules=Rules.of(rules),
        )
        form = Form(scale, size, caption, () if ax is None else [ax] if isinstance(ax, Axes) else list(ax), ylim)
        with self._reading() as reading, self._studying(reading, choices) as studies:
            figure, text = draw(studies, kind, form)
        if not caption:
            print(text)
        return figure

    def where(self, condition: str) -> "Campaign":
        """A campaign of the runs that meet a condition. They keep their `run_id`.

        Args:
            condition: SQL over the columns of `runs`, such as `"Groups[1] <= 4"` or `"site = 'north'"`.
        """
        both = f"({self._source.condition}\n) AND ({condition}\n)" if self._source.condition else condition
        narrowed = copy.copy(self)
        narrowed.connection = interruptible(self.connection.cursor())
        narrowed._source = replace(self._source, condition=both)
        narrowed._title = f"{self._title} where {condition}"
        narrowed._has_views = False
        narrowed._owns_copies = False
        with users_errors():
            narrowed._source.ensure_condition(narrowed.connection)
        return narrowed

    def check(self, *, repetitions: int | None = None, max_t_iter: float | None = None) -> duckdb.DuckDBPyRelation:
        """A row for each error, doubt or warning. With no rows, the campaign is sound.

        Args:
            repetitions: Also warn of each configuration that has fewer runs than this.
            max_t_iter: Also warn of iterations that took more seconds than this.
        """
        findings = self.view("findings", repetitions=repetitions, max_t_iter=max_t_iter)
        with users_errors():
            doubts = doubts_of_analyses(self.connection, self._source)
            return findings if doubts is None else findings.union(self.connection.sql(doubts))

    def convert(self, output: Output, *, campaign: str | None = None, force: bool = False) -> Path:
        """Stores the runs in one file, each once, and gives its path. It keeps their origin and what was left out.

        Args:
            output: A name that ends in `.parquet`, which is the fastest to read, or in `.pkl` for Proteo's notebook.
            campaign: Store the runs as this campaign. No analysis pools it with another.
            force: Replace the file if it exists.
        """
        output = Path(output)
        source = self._source
        form = stored.format_of(self.connection, output)
        is_itself = output.exists() and [overlap.identity(path) for path in source.paths] == [overlap.identity(output)]
        loses_nothing = is_itself and not (source.may_leave_out() or source.condition)
        with (
            # A file that is replaced by itself keeps its copies, whose other columns may differ.
            self._reading([] if loses_nothing else [output], counts_once=not is_itself) as reading,
            whole_file(output, force) as partial,
            working("converting"),
        ):
            if reading.losses.runs > 0 and reading.losses.left_out() == reading.losses.runs:
                raise UsageError("every run was skipped, so nothing is stored; `iter-expand check` says why")
            if campaign is not None:
                stored.refuse_to_merge(reading.connection, reading.source, campaign)
            warnings = stored.pooling_warnings(reading.connection, reading.source) if campaign is None else []
            options = source.given_options() | ({} if campaign is None else {"campaign": campaign})
            step = Step(self._title, options, __version__, reading.losses.runs, reading.losses.sentences() + warnings)
            history = as_json([*reading.losses.history, step])
            runs = stored.stored_runs(reading.source, campaign, drops_copies=reading.losses.copies > 0)
            if form == "pickle":
                stored.to_pickle(reading.connection, runs, partial, history)
            else:
                stored.to_parquet(reading.connection, runs, partial, overlap.origin(source, output), history)
            stored.refuse_if_changed(reading.connection, runs, partial, keeps_types=form == "parquet")
        for warning in warnings:
            say(warning)
        return output

    def publish(self, output: Output, *, live: bool = False, force: bool = False) -> Path:
        """Writes a database for BI tools, with every table and view, and gives its path.

        Args:
            output: A DuckDB file or, if its name ends in `.sqlite`, a SQLite file.
            live: Store views that read the source afresh. The tool must then load the extension.
            force: Replace the file if it exists.
        """
        output = Path(output)
        databases.ensure_writable(output, live)
        if live and self._copies.originals:
            raise UsageError("live views need files that stay; store the runs with `convert` first")
        with self._writing(output, force) as (reading, partial):
            databases.publish(reading.connection, reading.source, partial, self._title, reading.losses, live)
        return output

    def report(
        self,
        output: Output,
        *,
        metric: str = "t_malleability",
        baseline: str | None = None,
        force: bool = False,
        **rules: Any,
    ) -> Path:
        """Writes a report, and gives its path.

        Args:
            output: An `.html` page to explore, which works offline, or a `.pdf`.
            metric: What the page opens with, or what the PDF shows.
            baseline: The variant that speedups are measured against.
            force: Replace the file if it exists.
            rules: As for `figure`.
        """
        output = Path(output)
        with self._writing(output, force) as (reading, partial):
            choices = Choices(metric, baseline, rules=Rules.of(rules))
            report = Report(
                Analyses(reading.connection, reading.source, choices.rules), self._title, reading.losses, choices
            )
            if output.suffix.lower() == ".pdf":
                from iter_expand._study.pdf import write_pdf

                write_pdf(report, partial)
            else:
                write_page(report, partial, is_temporary=bool(self._copies.originals))
        return output

    def table(
        self,
        view: str,
        output: Output,
        *,
        metric: str = "t_malleability",
        baseline: str | None = None,
        panel: int | None = None,
        campaign: Names = None,
        direction: Names = None,
        cell: Names = None,
        variant: Names = None,
        rename: Mapping[str, str] | None = None,
        force: bool = False,
        **rules: Any,
    ) -> Path:
        """Writes a view as a table for a paper, and gives its path.

        Args:
            view: Such as "best_variants", "speedups" or "speedup_range".
            output: A `.tex`, `.md` or `.csv` file; or `.json` or `.parquet`, which get the view's own columns.
            metric, baseline, panel, campaign, direction, cell, variant, rename, rules: As for `figure`.
            force: Replace the file if it exists.
        """
        output = Path(output)
        ending = output.suffix.lower()
        if ending not in WRITERS and ending not in tables.DATA_FORMATS:
            raise UsageError(f"{output}: a table is written as .tex, .md, .csv, .json or .parquet")
        if view not in self._definitions:
            raise UsageError(f"VIEW must be one of {', '.join(self._definitions)}, not {view!r}")
        choices = Choices.of(campaign, direction, cell, variant, metric=metric, baseline=baseline, panel=panel)
        choices = replace(choices, rename=rename or {}, rules=Rules.of(rules))
        with self._writing(output, force) as (reading, partial), self._studying(reading, choices) as studies:
            if ending in WRITERS:
                partial.write_bytes(WRITERS[ending](tables.table(studies, view)).encode())
            else:
                tables.write_data(studies, view, partial, ending)
        return output

    def close(self) -> None:
        """Frees the connection, and removes any temporary copy of the source. `with` does this for you."""
        self.connection.close()
        if self._owns_copies:
            self._copies.remove()

    def __enter__(self) -> "Campaign":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _reading(self, outputs: Iterable[Path] = (), counts_once: bool = True) -> Iterator[Reading]:
        """The source, apart from the outputs. What was left out of it is said once the work is done."""
        with users_errors(), self.connection.cursor() as connection:
            source = overlap.apart(self._source, outputs, hold_sources(quiet(connection)))
            losses = Losses.of(source, connection)
            losses.copies = count_copies(source, connection) if counts_once else 0
            yield Reading(connection, source, losses)
        for sentence in losses.earlier() + losses.sentences():
            say(sentence)

    @contextmanager
    def _writing(self, output: Path, force: bool) -> Iterator[tuple[Reading, Path]]:
        with self._reading([output]) as reading, whole_file(output, force) as partial:
            yield reading, partial

    @contextmanager
    def _studying(self, reading: Reading, choices: Choices) -> Iterator[list[Study]]:
        """What the output does not show of the source is said afterwards."""
        analyses = Analyses(reading.connection, reading.source, choices.rules)
        studies = studies_of(analyses, choices)
        yield studies
        for study in studies:
            for remark in study.remarks():
                say(remark)

    def __repr__(self) -> str:
        return f"<Campaign {self._title}>"

    def _repr_html_(self) -> str:
        with self.connection.cursor() as connection:
            analyses = Analyses(hold_sources(connection), self._source)
            try:
                studies = all_studies(analyses, Choices())
            except duckdb.Error as error:
                return f"<p><b>{escape(self._title)}</b></p><pre>{escape(str(error))}</pre>"
            rows = []
            panels = [study.panel for study in studies]
            for panel, study in zip(panels[:MOST_SHOWN], studies, strict=False):
                rows.append((panel.panel, panel.runs, len(panel.cells), ", ".join(study.names.values()), str(panel)))
        table = as_html(Printed(["Panel", "Runs", "Cells", "Variants", "Workload"], rows))
        summary = f"<b>{escape(self._title)}</b>: {sum(panel.runs for panel in panels)} runs"
        return f"<p>{summary}</p>{table}<p>Tables and views: {', '.join(self._definitions)}</p>"


def open(
    source: "Paths | pd.DataFrame | duckdb.DuckDBPyRelation",
    *,
    ignore_errors: bool = False,
    repair: bool = False,
    dialect: str | None = None,
    include_negative: bool = False,
    running: bool = False,
    dead: str | Sequence[str] | None = None,
    accept: str | Sequence[str] | None = None,
    condition: str | None = None,
) -> Campaign:
    """Opens a campaign: the runs of one study.

    Args:
        source: A file, a folder, an archive or a glob, or a list of those. It may also be a pandas DataFrame or a
            DuckDB relation of runs, or a pipe; those are copied to a temporary file.
        ignore_errors: Skip the runs that `check` reports as errors.
        repair: Where a repetition died and left raw files out of step, pair their blocks by their times.
        dialect: Which version of Proteo's strategy codes to assume when a run does not say: "C", "D" or "E".
        include_negative: Analyse the runs that have a negative timer too.
        running: Jobs are still writing, so leave out the repetitions that have not finished.
        dead: The repetitions that died, where `repair` cannot tell: "R3:2" is the third that R3 started.
        accept: The doubts to go on in spite of, such as "skipped_file". The error names the one that stopped you.
        condition: Only the runs that meet it, as for `Campaign.where`.
    """
    copies = Copies()
    try:
        with users_errors():
            paths = copies.paths_of(source)
        read = Source(
            paths,
            ignore_errors,
            repair,
            dialect,
            include_negative,
            running=running,
            dead=joined(dead),
            accept=accepted(accept),
            condition=condition,
        )
        return Campaign(read, _title(source), copies)
    except BaseException:
        copies.remove()
        raise


def _title(source: object) -> str:
    if isinstance(source, list | tuple):
        return ", ".join(map(os.fspath, source))
    if isinstance(source, str | os.PathLike):
        return str(os.fspath(source))
    return "relation" if isinstance(source, duckdb.DuckDBPyRelation) else "DataFrame"
