"""What is wrong in a campaign, and which jobs to submit again."""

from dataclasses import replace
from typing import NamedTuple

import duckdb

from iter_expand._core.output import counted
from iter_expand._core.source import Source
from iter_expand._core.sql import call, literal, value_of


class Finding(NamedTuple):
    severity: str
    check_name: str
    filename: str
    run_id: int | None
    group_idx: int | None
    detail: str
    stops: bool

    def __str__(self) -> str:
        place = self.filename
        if self.run_id is not None:
            place += f", run {self.run_id}"
        if self.group_idx is not None:
            place += f", group {self.group_idx}"
        return f"{self.severity}: {place}: {self.detail} [{self.check_name}]"


class Resubmission(NamedTuple):
    config_id: int
    sound: int
    missing: int
    campaign: str | None

    def __str__(self) -> str:
        job = f"R{self.config_id} of {self.campaign}" if self.campaign else f"R{self.config_id}"
        return f"resubmit: {job} has {counted(self.sound, 'sound run')} and needs {self.missing} more"


def doubts_of_analyses(connection: duckdb.DuckDBPyConnection, source: Source) -> str | None:
    """A query of the doubts in `campaign_gaps`, with the columns of `Finding`. `None` if no run can be read."""
    if not any(file.runs for file in source.files(connection)):
        return None
    readable = replace(source, ignore_errors=True, accept=(*(source.accept or ()), "skipped_file"))
    stops = literal(not source.accepts("mixed_sources"))
    return f"""SELECT 'warning', 'mixed_sources', min(filename), min(run_id), NULL::INTEGER,
            'runs that clearly differ would be pooled: ' || detail, {stops}
        FROM {readable.rows("mixed_sources")} JOIN {readable.rows("keyed_runs")} USING (configuration_key)
        GROUP BY configuration_key, detail
        UNION ALL
        SELECT 'warning', 'duplicate_run', filename, run_id, NULL,
            'it is a copy of an earlier run, and counts once', false
        FROM {readable.rows("copies")} JOIN {readable.rows("keyed_runs")} USING (run_id)
        ORDER BY 2 DESC, 4"""


def to_resubmit(
    connection: duckdb.DuckDBPyConnection, source: Source, repetitions: int, planned: list[int] | str | None
) -> list[Resubmission]:
    if not _has_ids(connection, source):
        return []
    options = {key: getattr(source, key) for key in ("repair", "running", "dead", "accept", "condition")}
    listed = call("iter.resubmit", source.paths, repetitions, planned=planned, **options)
    return list(map(Resubmission._make, connection.execute(f"FROM {listed}").fetchall()))


def _has_ids(connection: duckdb.DuckDBPyConnection, source: Source) -> bool:
    """Whether any run can be read, and each that can has an id. Otherwise the findings say all there is to say."""
    files = source.files(connection)
    if all(file.format == "raw" for file in files):
        return True
    if not any(file.runs for file in files):
        return False
    runs = source.rows("groups", ignore_errors=True)
    try:
        return bool(value_of(connection, f"SELECT count(*) = count(config_id) FROM {runs}"))
    except duckdb.InvalidInputException:
        return False
