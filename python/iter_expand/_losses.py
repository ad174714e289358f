"""What `--ignore-errors` and `--repair` leave out of a source."""

from dataclasses import replace
from typing import NamedTuple

import duckdb

from iter_expand._source import Source


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'s' * (count != 1)}"


class Losses(NamedTuple):
    runs: int
    skipped: int = 0
    withheld: int = 0
    files: int = 0
    blocks: int = 0

    @classmethod
    def of(cls, source: Source, connection: duckdb.DuckDBPyConnection) -> "Losses":
        runs = sum(file.runs or 0 for file in source.files(connection))
        if not (source.ignore_errors or source.repair):
            return cls(runs)
        [counts] = connection.execute(
            f"""SELECT count(DISTINCT run_id) FILTER (severity = 'error' AND check_name <> 'withheld'),
                count(DISTINCT run_id) FILTER (check_name = 'withheld'),
                count(DISTINCT filename) FILTER (severity = 'error' AND run_id IS NULL),
                count(*) FILTER (check_name = 'orphan_block' AND {source.repair})
            FROM {replace(source, ignore_errors=False).call("check_runs")}"""
        ).fetchall()
        return cls(runs, *counts)

    def sentences(self) -> list[str]:
        said = [
            (self.skipped, f"skipped {self.skipped} of {counted(self.runs, 'run')}, as they have errors"),
            (self.files, f"skipped {counted(self.files, 'file')} that cannot be read"),
            (
                self.withheld + self.blocks,
                f"repair left out {self.withheld} of {counted(self.runs, 'run')}, and {counted(self.blocks, 'block')}",
            ),
        ]
        return [sentence for count, sentence in said if count]
