"""How far each id of a campaign has got, while its jobs may still be writing."""

import glob
import os
import time
from collections import defaultdict
from dataclasses import dataclass, replace

import duckdb

from iter_expand._core.errors import UsageError
from iter_expand._core.source import Source
from iter_expand._core.sql import call
from iter_expand._study.checks import to_resubmit
from iter_expand._study.choices import FEWEST_RUNS

# A campaign and the number in R<id>.
Id = tuple[str | None, int]


@dataclass
class Progress:
    finished: int = 0
    # Repetitions that have begun to write and not ended. One that died last looks the same.
    running: int = 0
    # Runs that cannot be read or paired, or that have a negative timer.
    damaged: int = 0
    needs: int = 0
    # Runs that repeat another of the id, and are not counted.
    copies: int = 0
    # Seconds since the repetition that is running last wrote anything, if that is known.
    age: float | None = None


def status(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    repetitions: int | None,
    margin: float | None,
    metric: str,
    planned: list[int] | str | None,
) -> dict[Id, Progress]:
    """Runs are counted as `convert` would count them or, if no option says what became of a job, with `running`."""
    source = replace(source, running=source.running or not (source.repair or source.dead), ignore_errors=True)
    ids: dict[Id, Progress] = defaultdict(Progress)
    each = "run_id" if source.accepts("duplicate_run") else "fingerprint"
    runs = f"""SELECT campaign, config_id, count(DISTINCT {each}) FILTER (NOT has_negative_timer),
            count(DISTINCT {each}) FILTER (has_negative_timer), count(*)
        FROM {source.rows("run_facts")} GROUP BY ALL"""
    for campaign, config_id, sound, negative, stored in connection.execute(runs).fetchall():
        if config_id is None:
            raise UsageError("these runs have no ids, which only raw results and their copies keep; use `check`")
        ids[campaign, config_id] = Progress(finished=sound, damaged=negative, copies=stored - sound - negative)
    findings = f"""SELECT campaign, config_id, filename, min(n_runs),
            bool_or(check_name IN ('unfinished', 'no_global_file')),
            count(DISTINCT coalesce(run_id, -1)) FILTER (severity = 'error'),
            bool_or(check_name = 'mispaired_repetitions' AND severity = 'warning' AND stops)
        FROM {source.rows("findings")} JOIN {call("run_files", source.paths)} USING (filename)
        WHERE config_id IS NOT NULL GROUP BY ALL"""
    for campaign, config_id, path, runs, is_running, damaged, is_mispaired in connection.execute(findings).fetchall():
        own = ids[campaign, config_id]
        own.damaged += damaged
        if is_mispaired:
            in_doubt = min(own.finished, runs - damaged)
            own.finished -= in_doubt
            own.damaged += in_doubt
        if is_running:
            own.running += 1
            own.age = _age(path)
    if repetitions is not None or planned is not None:
        for job in to_resubmit(connection, source, repetitions or 1, planned):
            ids[job.campaign, job.config_id].needs = job.missing
    if margin is not None:
        for key, more in _for_margin(connection, source, margin, metric).items():
            ids[key].needs = max(ids[key].needs, more)
        for own in ids.values():
            if own.finished == 0:
                own.needs = max(own.needs, FEWEST_RUNS)
    return dict(sorted(ids.items(), key=lambda entry: (entry[0][0] or "", entry[0][1])))


def _age(global_file: str) -> float | None:
    """Seconds since any file of a set was written to. An archive or a remote folder does not tell."""
    files = glob.glob(glob.escape(global_file.rpartition("_")[0]) + "_G*")
    return max(0, time.time() - max(map(os.path.getmtime, files))) if files else None


def _for_margin(connection: duckdb.DuckDBPyConnection, source: Source, margin: float, metric: str) -> dict[Id, int]:
    """Of an id with several resizes, the one that needs most counts."""
    more = f"""SELECT own.campaign, config_id, max(needed - n)
        FROM {source.rows("resizes")} AS own
        JOIN {source.rows("repetitions_needed", margin=margin, metric=metric)} AS pooled
            USING (workload, np, nc, variant)
        WHERE pooled.campaign IS NOT DISTINCT FROM own.campaign
            AND pooled.setup IN (own.setup, own.conditions, concat_ws(', ', own.plan, own.conditions))
        GROUP BY ALL"""
    found = connection.execute(more).fetchall()
    return {(campaign, config_id): count or 0 for campaign, config_id, count in found}
