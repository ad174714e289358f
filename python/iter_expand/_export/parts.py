"""One of Proteo's derived tables as numbered files, cut where its script cuts them."""

import gc
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

import duckdb

from iter_expand._core.output import refuse_to_replace, replacing, scratch_beside
from iter_expand._core.source import Source, absolute
from iter_expand._core.sql import task_connection, text
from iter_expand._core.workers import progress, run_all
from iter_expand._export import runs as stored

# In the metadata of a Parquet part, and in the `attrs` of a pickled one.
PART_KEY = "iter_expand_part"
# Codes and sizes repeat, and times do not. A small limit gives up early on a dictionary of times.
COPY_OPTIONS = {
    "parquet": f"FORMAT parquet, DICTIONARY_SIZE_LIMIT 1000, ROW_GROUP_SIZE 32768, KV_METADATA {{{PART_KEY}: 'true'}}",
    "csv": "FORMAT csv, HEADER",
}


class Derived(NamedTuple):
    # What Proteo's script calls its files.
    prefix: str
    # How to count a run's rows, and in which table.
    counted_by: str
    counted_in: str


TABLES = {
    "iterations": Derived("dataL", "sum(n_iters)", "groups"),
    "stages": Derived("dataS", "sum(total_stages)", "iterations"),
    "resizes": Derived("dataM", "count(nc)", "groups"),
}


@dataclass(frozen=True)
class Form:
    table: str
    suffix: str
    layout: str
    # The timers of a resize, and the pickles that the source consists of.
    timers: tuple[str, ...] = ()
    pickles: tuple[str, ...] = ()

    def proteos_rows(self, source: Source) -> str:
        rows = source.rows("iterations", layout="proteo")
        if self.table == "iterations":
            return f"FROM {rows}"
        if self.table == "stages":
            lists = ("Stage_Types", "Stage_Times", "Stage_Bytes", "T_stages")
            return f"SELECT * REPLACE ({', '.join(f'unnest({column}) AS {column}' for column in lists)}) FROM {rows}"
        methods = ("Redistribution_Method", "Redistribution_Strategy", "Spawn_Method", "Spawn_Strategy")
        of_group = ("Iters", "Asynch_Iters", "T_iter", "T_stages", *self.timers)
        return f"""SELECT "Groups"[r] AS NP, "Groups"[r + 1] AS NC, Total_Stages, Granularity, SDR, ADR, DR,
            {", ".join(f"{column}[r + 1] AS {column}" for column in methods)},
            FactorS[r] AS FactorS, Dist[r:r + 1] AS Dist,
            Stage_Types AS Stage_Type, Stage_Times AS Stage_Time, Stage_Bytes,
            {", ".join(f"{column}[r] AS {column}" for column in of_group)}
            FROM (SELECT *, unnest(range(1, Total_Groups)) AS r FROM {source.rows("runs")})"""


@dataclass(frozen=True)
class Part:
    index: int
    source: Source
    # An expression for the run_id that each of its rows has in the whole source.
    run_id: str


def existing_parts(prefix: str, suffix: str) -> list[Path]:
    """In the order of their numbers."""
    first = Path(f"{prefix}0")
    if not first.parent.is_dir():
        return []
    pattern = re.compile(re.escape(first.name[:-1]) + rf"(0|[1-9]\d*)\.{suffix}")
    found = [path for path in first.parent.iterdir() if pattern.fullmatch(path.name)]
    return sorted(found, key=lambda path: (len(path.name), path.name))


def expand(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    prefix: str,
    max_rows: int,
    form: Form,
    scheduler: str | None,
    force: bool,
) -> list[Path]:
    """Writes the parts, and gives their paths."""
    with scratch_beside(Path(f"{prefix}0")) as scratch:
        files = source.files(connection)
        on_disk = [file for file in files if Path(file.path).is_file()]
        read, original_ids = source, None
        # Only in Parquet can a part go straight to its runs.
        if len(on_disk) < len(files) or any(file.format != "parquet" for file in files):
            copy = scratch / "runs.parquet"
            stored.to_parquet(connection, stored.stored_runs(source), copy)
            read = Source(absolute(copy))
            if source.may_leave_out():
                listed = connection.execute(f"SELECT run_id FROM {source.rows('runs')}").fetchall()
                original_ids = [run_id for (run_id,) in listed]
        if form.table == "resizes":
            form = replace(form, timers=tuple(stored.timers(connection, read.rows("runs"))))
        form = replace(form, pickles=tuple(file.path for file in on_disk if file.format == "pickle"))
        parts = _plan(connection, read, form, max_rows, original_ids)
        targets = [Path(f"{prefix}{part.index}.{form.suffix}") for part in parts]
        for target in targets:
            refuse_to_replace(target, force)
        write = partial(_write, scratch, form)
        if form.suffix == "pkl" and not scheduler:
            # Threads would only take turns at building Python objects.
            with _without_garbage_collector():
                for part in progress(parts, "files"):
                    write(part)
        else:
            run_all(write, parts, "files", scheduler)
        for target in targets:
            refuse_to_replace(target, force)
        later = _later_parts(prefix, form.suffix, len(parts), scratch / "part0") if force else []
        _put_in_place(scratch, targets, targets + later)
    return targets


def _later_parts(prefix: str, suffix: str, start: int, sample: Path) -> list[Path]:
    """Those that an earlier call left: they are numbered on without a gap, and each shows that it is a part."""
    paths = (Path(f"{prefix}{index}.{suffix}") for index in count(start))
    return list(takewhile(lambda path: path.is_file() and _is_part(path, sample), paths))


def _is_part(path: Path, sample: Path) -> bool:
    """CSV has no room for a mark, so there it must have the header of `sample`, a part that has just been written."""
    if path.suffix == ".csv":
        return sample.exists() and _first_line(path) == _first_line(sample)
    with path.open("rb") as file:
        # Both Parquet and a pickle have the mark near their ends.
        file.seek(max(0, path.stat().st_size - 4096))
        return PART_KEY.encode() in file.read()


def _first_line(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.readline()


def _put_in_place(scratch: Path, targets: list[Path], outdated: list[Path]) -> None:
    """The old parts go before a new one comes. Part 0 goes first and comes last, so a set that has it is whole."""
    for path in outdated:
        with replacing(path):
            path.unlink(missing_ok=True)
    for index, target in reversed(list(enumerate(targets))):
        (scratch / f"part{index}").replace(target)


@contextmanager
def _without_garbage_collector() -> Iterator[None]:
    """It would walk millions of new tuples and lists again and again, and none of them is part of a cycle."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _plan(
    connection: duckdb.DuckDBPyConnection, source: Source, form: Form, max_rows: int, original_ids: list[int] | None
) -> list[Part]:
    """A file is closed after the run that brings it to `max_rows`, so no run is split."""
    table = TABLES[form.table]
    counted = f"SELECT run_id, {table.counted_by} FROM {source.rows(table.counted_in)} GROUP BY 1 ORDER BY 1"
    runs = connection.execute(counted).fetchall()
    files = source.files(connection)
    parts: list[Part] = []
    first = None
    rows = 0
    for run_id, own_rows in runs:
        if first is None:
            first = run_id
        rows += own_rows
        if rows >= max_rows or (rows > 0 and run_id == runs[-1][0]):
            share = source.share(files, first, run_id)
            if original_ids is None:
                original = f"run_id + {share.offset}"
            else:
                original = f"{original_ids[first : run_id + 1]}[run_id - {first} + 1]::BIGINT"
            parts.append(Part(len(parts), share.source, original))
            first = None
            rows = 0
    return parts


def _write(scratch: Path, form: Form, part: Part) -> None:
    """Each try has a file of its own and ends in a rename, so a repeated one neither loses nor doubles rows."""
    attempt = scratch / uuid.uuid4().hex
    keyed = part.source.rows(form.table)
    if form.layout == "proteo":
        rows = form.proteos_rows(part.source)
    else:
        rows = f"SELECT * REPLACE ({part.run_id} AS run_id) FROM {keyed}"
    with task_connection() as connection:
        if form.suffix == "pkl":
            _pickle(connection, rows, keyed, form, attempt)
        else:
            connection.execute(f"COPY ({rows}) TO {text(attempt)} ({COPY_OPTIONS[form.suffix]})")
    attempt.replace(scratch / f"part{part.index}")


def _pickle(connection: duckdb.DuckDBPyConnection, rows: str, keyed: str, form: Form, path: Path) -> None:
    from iter_expand._export import frames

    table = connection.sql(rows).to_arrow_table()
    if form.table == "resizes":
        frame = frames.nested_frame(table, table.num_columns, ["Dist"])
    else:
        keys = connection.execute(f"SELECT run_id, group_idx, phase_idx, is_async FROM {keyed}").fetchnumpy()
        frame = frames.iterations_frame(table, keys, partial(frames.were_ints_in, form.pickles))
    frame.attrs[PART_KEY] = True
    frame.to_pickle(path)
