"""`iter-expand expand`: a campaign's iterations as numbered files, cut where Proteo's script cuts them."""

import sys
import uuid
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from iter_expand._output import scratch_beside
from iter_expand._sql import Source, quiet_connection, task_connection, text, texts
from iter_expand._workers import progress, run_all

if TYPE_CHECKING:
    import pandas as pd

# Codes and sizes repeat, and times do not. A small limit gives up early on a dictionary of times.
COPY_OPTIONS = {
    "parquet": "FORMAT parquet, DICTIONARY_SIZE_LIMIT 1000, ROW_GROUP_SIZE 32768",
    "csv": "FORMAT csv, HEADER",
}


@dataclass(frozen=True)
class Part:
    """Some consecutive runs, addressed within their own files so that no other file has to be opened."""

    target: Path
    files: list[str]
    first_id: int
    runs: tuple[int, int]

    def query(self, layout: str) -> str:
        rows = f"iter_expand({texts(self.files)}, runs := {list(self.runs)}, layout := {text(layout)})"
        return (
            f"FROM {rows}"
            if layout == "proteo"
            else f"SELECT * REPLACE (run_id + {self.first_id} AS run_id) FROM {rows}"
        )


def plan(source: Source, prefix: str, suffix: str, max_rows: int) -> list[Part]:
    """A file is closed after the run that brings it to `max_rows`, so no run is split."""
    groups = source.call("group_expand", "filename := true")
    counted = f"SELECT run_id, filename, sum(n_iters) FROM {groups} GROUP BY ALL ORDER BY run_id"
    runs = quiet_connection().execute(counted).fetchall()
    first_ids = {filename: run_id for run_id, filename, _ in reversed(runs)}
    parts: list[Part] = []
    start = rows = 0
    for run_id, _, count in runs:
        rows += count
        if rows >= max_rows or (rows > 0 and run_id + 1 == len(runs)):
            files = list(dict.fromkeys(filename for _, filename, _ in runs[start : run_id + 1]))
            first_id = first_ids[files[0]]
            target = Path(f"{prefix}{len(parts)}.{suffix}").absolute()
            parts.append(Part(target, files, first_id, (start - first_id, run_id - first_id)))
            start, rows = run_id + 1, 0
    return parts


def expand(
    source: Source,
    prefix: str,
    max_rows: int,
    suffix: str = "pkl",
    layout: str = "proteo",
    scheduler: str | None = None,
    cells: "pd.DataFrame | None" = None,
) -> list[Path]:
    parts = plan(source, prefix, suffix, max_rows)
    with scratch_beside(Path(f"{prefix}0")) as scratch:
        if suffix == "pkl" and not scheduler:
            # Threads would only take turns at building Python objects.
            for part in progress(parts, "files"):
                _write(scratch, layout, cells, part)
        else:
            run_all(partial(_write, scratch, layout, None), parts, "files", scheduler)
    if (stale := Path(f"{prefix}{len(parts)}.{suffix}")).exists():
        print(f"iter-expand: warning: {stale} is left from earlier and is not part of this output", file=sys.stderr)
    return [part.target for part in parts]


def _write(scratch: Path, layout: str, cells: "pd.DataFrame | None", part: Part) -> None:
    """Each try has a file of its own and ends in a rename, so a repeated one neither loses nor doubles rows."""
    attempt, suffix = scratch / uuid.uuid4().hex, part.target.suffix[1:]
    with task_connection() as connection:
        if suffix == "pkl":
            from iter_expand._frames import frame

            frame(connection, part.query("proteo"), part.query("default"), cells).to_pickle(attempt)
        else:
            connection.execute(f"COPY ({part.query(layout)}) TO {text(attempt)} ({COPY_OPTIONS[suffix]})")
    attempt.replace(part.target)
