"""What is left out of a source: on the user's word, because a file is not read, or when its runs were stored."""

from dataclasses import dataclass, field, replace

import duckdb

from iter_expand._core.history import Step, history_of
from iter_expand._core.output import counted
from iter_expand._core.source import SkippedFile, Source
from iter_expand._core.sql import value_of


@dataclass
class Losses:
    # All runs of the source, bad ones too.
    runs: int
    runs_with_errors: int = 0
    withheld_runs: int = 0
    unreadable_files: int = 0
    orphan_blocks: int = 0
    unreadable_cells: int = 0
    unfinished_ids: int = 0
    skipped_files: list[SkippedFile] = field(default_factory=list)
    history: list[Step] = field(default_factory=list)
    # What leaves out the orphan blocks.
    mender: str = "repair"

    @classmethod
    def of(cls, source: Source, connection: duckdb.DuckDBPyConnection) -> "Losses":
        files = source.files(connection)
        runs = sum(file.runs or 0 for file in files)
        if source.condition:
            runs = value_of(connection, f"SELECT count(*) FROM {source.rows('runs')}")
        losses = cls(runs)
        if source.may_leave_out():
            [counts] = connection.execute(
                f"""SELECT count(DISTINCT run_id) FILTER (severity = 'error' AND check_name <> 'withheld'),
                    count(DISTINCT run_id) FILTER (check_name = 'withheld'),
                    count(DISTINCT filename) FILTER (severity = 'error' AND run_id IS NULL),
                    count(*) FILTER (check_name = 'orphan_block' AND {source.repair or source.dead is not None}),
                    count(*) FILTER (check_name = 'unreadable_column' AND {source.ignore_errors}),
                    count(DISTINCT filename)
                        FILTER (severity = 'warning' AND check_name IN ('unfinished', 'no_global_file'))
                FROM {source.rows("findings")}"""
            ).fetchall()
            losses = cls(runs, *counts)
        return replace(
            losses,
            skipped_files=source.skipped_files(connection),
            history=history_of(files),
            mender="repair" if source.repair else "naming the dead repetitions",
        )

    def left_out(self) -> int:
        return self.runs_with_errors + self.withheld_runs

    def earlier(self) -> list[str]:
        """Of the runs before they were stored."""
        return [f"when the runs of {step.sources} were stored: {loss}" for step in self.history for loss in step.losses]

    def sentences(self) -> list[str]:
        said = []
        all_runs = counted(self.runs, "run")
        if self.runs_with_errors:
            said.append(f"skipped {self.runs_with_errors} of {all_runs}, as they have errors")
        if self.unreadable_files:
            said.append(f"skipped {counted(self.unreadable_files, 'file')} that cannot be read")
        if self.withheld_runs or self.orphan_blocks:
            blocks = counted(self.orphan_blocks, "block")
            said.append(f"{self.mender} left out {self.withheld_runs} of {all_runs}, and {blocks}")
        if self.unfinished_ids:
            said.append(f"left out the unfinished repetition of {counted(self.unfinished_ids, 'id')}")
        if self.unreadable_cells:
            said.append(f"could not read {counted(self.unreadable_cells, 'cell')} of your own columns, which are NULL")
        if self.skipped_files:
            first, *others = self.skipped_files
            more = f" `iter-expand check` lists {counted(len(others), 'more file')} like it." if others else ""
            said.append(f"warning: {first.path} may hold runs, but is not read: {first.reason}.{more}")
        return said
