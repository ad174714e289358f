"""What is left out of a source or doubtful in it: on the user's word, or since its runs were stored."""

from dataclasses import dataclass, field

import duckdb

from iter_expand._core.history import Step, history_of
from iter_expand._core.output import counted
from iter_expand._core.source import Source
from iter_expand._core.sql import call, value_of

# What it means to accept each doubt.
ACCEPTED = {
    "skipped_file": "files with other runs may have been passed over",
    "mispaired_repetitions": "runs may have the iterations of other runs",
    "mixed_sources": "runs that clearly differ may be pooled",
    "duplicate_run": "each copy of a run counts",
}


@dataclass
class Losses:
    # All runs of the source, bad ones too. Under a condition: those that meet it, and those too bad to tell.
    runs: int
    runs_with_errors: int = 0
    withheld_runs: int = 0
    unreadable_files: int = 0
    orphan_blocks: int = 0
    unreadable_cells: int = 0
    unfinished_ids: int = 0
    history: list[Step] = field(default_factory=list)
    # What leaves out the orphan blocks.
    mender: str = "repair"
    doubts: list[str] = field(default_factory=list)
    # How many of the runs with errors each campaign has, if any has a name.
    by_campaign: str = ""
    has_condition: bool = False
    # The runs that repeat another, where a job counts those once.
    copies: int = 0

    @classmethod
    def of(cls, source: Source, connection: duckdb.DuckDBPyConnection) -> "Losses":
        source.refuse_skipped_files(connection)
        files = source.files(connection)
        runs = sum(file.runs or 0 for file in files)
        losses = cls(runs, *_left_out(source, connection)) if source.may_leave_out() else cls(runs)
        if source.condition:
            losses.runs = value_of(connection, f"SELECT count(*) FROM {source.rows('runs')}") + losses.left_out()
            losses.has_condition = True
        if losses.runs_with_errors:
            losses.by_campaign = _by_campaign(source, connection)
        losses.history = history_of(files)
        losses.mender = "repair" if source.repair else "naming the dead repetitions"
        losses.doubts = doubts_of(source, connection)
        return losses

    def left_out(self) -> int:
        return self.runs_with_errors + self.withheld_runs

    def earlier(self) -> list[str]:
        """Of the runs before they were stored."""
        return [f"when the runs of {step.sources} were stored: {loss}" for step in self.history for loss in step.losses]

    def sentences(self) -> list[str]:
        said = []
        all_runs = counted(self.runs, "run")
        if self.runs_with_errors:
            said.append(f"skipped {self.runs_with_errors} of {all_runs}, as they have errors{self.by_campaign}")
        if self.has_condition and self.left_out():
            said.append("the runs that were left out could not be tested, and may or may not meet the condition")
        if self.unreadable_files:
            said.append(f"skipped {counted(self.unreadable_files, 'file')} that cannot be read")
        if self.withheld_runs or self.orphan_blocks:
            blocks = counted(self.orphan_blocks, "block")
            said.append(f"{self.mender} left out {self.withheld_runs} of {all_runs}, and {blocks}")
        if self.unfinished_ids:
            said.append(f"left out the unfinished repetition of {counted(self.unfinished_ids, 'id')}")
        if self.unreadable_cells:
            said.append(f"could not read {counted(self.unreadable_cells, 'cell')} of your own columns, which are NULL")
        return said + copies_in_words(self.copies) + self.doubts


def count_copies(source: Source, connection: duckdb.DuckDBPyConnection) -> int:
    return int(value_of(connection, f"SELECT count(*) FROM {source.rows('copies')}"))


def copies_in_words(count: int) -> list[str]:
    if not count:
        return []
    repeats = "is a copy of another" if count == 1 else "are copies of others"
    return [f"{counted(count, 'run')} {repeats}, and each run counts once; accept=['duplicate_run'] counts every copy"]


def doubts_of(source: Source, connection: duckdb.DuckDBPyConnection) -> list[str]:
    """What was accepted, what is doubtful and stops nothing, and the options that did nothing; a sentence each."""
    files = source.files(connection)
    said = accepted_in_words(source)
    if stored := [file.path for file in files if file.format != "raw"]:
        said += _mispaired_in(stored, source, connection)
    if len(stored) == len(files) and (source.repair or source.dead):
        option = "repair=True" if source.repair else "naming dead repetitions"
        said.append(f"{option} does nothing here: these runs are stored, and only raw files can be repaired")
    return said


def accepted_in_words(source: Source) -> list[str]:
    return [f"accepted {doubt}: {ACCEPTED[doubt]}" for doubt in source.accept or ()]


def _left_out(source: Source, connection: duckdb.DuckDBPyConnection) -> tuple[int, int, int, int, int, int]:
    """The counts of `Losses`, in its order."""
    [counts] = connection.execute(
        f"""SELECT count(DISTINCT run_id) FILTER (severity = 'error' AND check_name <> 'withheld'),
            count(DISTINCT run_id) FILTER (check_name = 'withheld'),
            count(DISTINCT filename) FILTER (severity = 'error' AND run_id IS NULL),
            count(*) FILTER (check_name = 'orphan_block' AND {source.repair or source.dead is not None}),
            count(*) FILTER (check_name = 'unreadable_column' AND {source.ignore_errors}),
            count(DISTINCT filename) FILTER (severity = 'warning' AND check_name IN ('unfinished', 'no_global_file'))
        FROM {source.rows("findings")}"""
    ).fetchall()
    return counts


def _by_campaign(source: Source, connection: duckdb.DuckDBPyConnection) -> str:
    counts = connection.execute(
        f"""SELECT campaign, count(DISTINCT run_id) FROM {source.rows("findings")}
        JOIN {call("run_files", source.paths)} USING (filename)
        WHERE severity = 'error' AND check_name <> 'withheld' AND run_id IS NOT NULL AND campaign IS NOT NULL
        GROUP BY ALL ORDER BY ALL"""
    ).fetchall()
    return f" ({', '.join(f'{count} of {campaign}' for campaign, count in counts)})" if counts else ""


def _mispaired_in(stored: list[str], source: Source, connection: duckdb.DuckDBPyConnection) -> list[str]:
    [(count, first)] = connection.execute(
        f"""SELECT count(*), min(filename) FROM {source.rows("groups", filename=True)}
        WHERE group_idx = 0 AND is_mispaired AND filename IN (SELECT unnest(?))""",
        [stored],
    ).fetchall()
    if not count:
        return []
    return [
        f"warning: repetitions look mispaired in {first}: in {counted(count, 'run')} the iterations and resizes take "
        "longer than T_total. The timers are sound. Only the raw files can be repaired, with repair=True"
    ]
