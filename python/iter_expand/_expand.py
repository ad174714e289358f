"""`iter-expand expand`: one of Proteo's derived tables as numbered files, cut where its script cuts them."""

import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb

from iter_expand import _convert
from iter_expand._output import scratch_beside
from iter_expand._source import Source
from iter_expand._sql import quiet_connection, task_connection, text
from iter_expand._workers import progress, run_all

# Codes and sizes repeat, and times do not. A small limit gives up early on a dictionary of times.
COPY_OPTIONS = {
    "parquet": "FORMAT parquet, DICTIONARY_SIZE_LIMIT 1000, ROW_GROUP_SIZE 32768",
    "csv": "FORMAT csv, HEADER",
}
# Each table's function, the default name of its files, and how to count each run's rows in which function.
TABLES = {
    "iterations": ("iter_expand", "dataL", "sum(n_iters)", "group_expand"),
    "stages": ("stage_expand", "dataS", "sum(total_stages)", "iter_expand"),
    "resizes": ("resize_expand", "dataM", "count(nc)", "group_expand"),
}


@dataclass(frozen=True)
class Form:
    table: str
    suffix: str
    layout: str
    # The timers of a resize, and the pickles that the source consists of.
    timers: tuple[str, ...] = ()
    pickles: tuple[str, ...] = ()

    def query(self, source: Source) -> str:
        """In Proteo's layout."""
        rows = source.call("iter_expand", layout="proteo")
        if self.table == "iterations":
            return f"FROM {rows}"
        if self.table == "stages":
            each = ", ".join(
                f"unnest({column}) AS {column}" for column in ("Stage_Types", "Stage_Times", "Stage_Bytes", "T_stages")
            )
            return f"SELECT * REPLACE ({each}) FROM {rows}"
        methods = ("Redistribution_Method", "Redistribution_Strategy", "Spawn_Method", "Spawn_Strategy")
        of_group = ("Iters", "Asynch_Iters", "T_iter", "T_stages", *self.timers)
        return f"""SELECT "Groups"[r] AS NP, "Groups"[r + 1] AS NC, Total_Stages, Granularity, SDR, ADR, DR,
            {", ".join(f"{column}[r + 1] AS {column}" for column in methods)},
            FactorS[r] AS FactorS, Dist[r:r + 1] AS Dist,
            Stage_Types AS Stage_Type, Stage_Times AS Stage_Time, Stage_Bytes,
            {", ".join(f"{column}[r] AS {column}" for column in of_group)}
            FROM (SELECT *, unnest(range(1, Total_Groups)) AS r FROM {source.call("read_runs")})"""


@dataclass(frozen=True)
class Part:
    target: Path
    source: Source
    # An expression for the run_id that each of its rows has in the whole source.
    run_id: str


def existing_parts(prefix: str, suffix: str) -> list[Path]:
    folder, stem = Path(f"{prefix}0").parent, Path(f"{prefix}0").name[:-1]
    pattern = re.compile(re.escape(stem) + rf"(0|[1-9]\d*)\.{suffix}")
    found = [path for path in folder.iterdir() if pattern.fullmatch(path.name)] if folder.is_dir() else []
    return sorted(found, key=lambda path: (len(path.name), path.name))


def expand(source: Source, prefix: str, max_rows: int, form: Form, scheduler: str | None = None) -> list[Path]:
    connection = quiet_connection()
    with scratch_beside(Path(f"{prefix}0")) as scratch:
        files = [file.path for file in source.files(connection)]
        pickles = tuple(path for path in files if path.lower().endswith(_convert.PICKLES) and Path(path).is_file())
        read, ids = source, None
        # Only in Parquet can a part go straight to its runs.
        if not all(path.lower().endswith(".parquet") and Path(path).is_file() for path in files):
            read = Source((str(scratch / "runs.parquet"),))
            _convert.to_parquet(connection, source, Path(read.paths[0]))
            if source.ignore_errors or source.repair:
                ids = [
                    run_id
                    for (run_id,) in connection.execute(f"SELECT run_id FROM {source.call('read_runs')}").fetchall()
                ]
        timers = _convert.timers(connection, read.call("read_runs")) if form.table == "resizes" else []
        parts = _plan(connection, read, form, max_rows, lambda index: Path(f"{prefix}{index}.{form.suffix}"), ids)
        write = partial(_write, scratch, Form(form.table, form.suffix, form.layout, tuple(timers), pickles))
        if form.suffix == "pkl" and not scheduler:
            # Threads would only take turns at building Python objects.
            for part in progress(parts, "files"):
                write(part)
        else:
            run_all(write, parts, "files", scheduler)
    return [part.target for part in parts]


def _plan(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    form: Form,
    max_rows: int,
    target: Callable[[int], Path],
    ids: list[int] | None,
) -> list[Part]:
    """A file is closed after the run that brings it to `max_rows`, so no run is split. `ids` predate a copy."""
    _, _, rows, counted_in = TABLES[form.table]
    runs = connection.execute(f"SELECT run_id, {rows} FROM {source.call(counted_in)} GROUP BY 1 ORDER BY 1").fetchall()
    files, parts, first, held = source.files(connection), list[Part](), None, 0
    for run_id, count in runs:
        first, held = run_id if first is None else first, held + count
        if held >= max_rows or (held > 0 and run_id == runs[-1][0]):
            share = source.share(files, first, run_id)
            original = (
                f"run_id + {share.offset}"
                if ids is None
                else f"{ids[first : run_id + 1]}[run_id - {first} + 1]::BIGINT"
            )
            parts.append(Part(target(len(parts)).absolute(), share.source, original))
            first, held = None, 0
    return parts


def _write(scratch: Path, form: Form, part: Part) -> None:
    """Each try has a file of its own and ends in a rename, so a repeated one neither loses nor doubles rows."""
    attempt, keyed = scratch / uuid.uuid4().hex, part.source.call(TABLES[form.table][0])
    rows = (
        form.query(part.source)
        if form.layout == "proteo"
        else f"SELECT * REPLACE ({part.run_id} AS run_id) FROM {keyed}"
    )
    with task_connection() as connection:
        if form.suffix == "pkl":
            _pickle(connection, rows, keyed, form, attempt)
        else:
            connection.execute(f"COPY ({rows}) TO {text(attempt)} ({COPY_OPTIONS[form.suffix]})")
    attempt.replace(part.target)


def _pickle(connection: duckdb.DuckDBPyConnection, rows: str, keyed: str, form: Form, path: Path) -> None:
    from iter_expand import _frames

    table = connection.sql(rows).to_arrow_table()
    if form.table == "resizes":
        _frames.nested_frame(table, table.num_columns, ["Dist"]).to_pickle(path)
        return
    keys = connection.execute(f"SELECT run_id, group_idx, phase_idx, is_async FROM {keyed}").fetchnumpy()
    _frames.iterations_frame(table, keys, partial(_frames.were_ints_in, form.pickles)).to_pickle(path)
