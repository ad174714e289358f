"""Any source as one Parquet file, or as the pickle that Proteo's notebook reads."""

from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from iter_expand._core.errors import UsageError
from iter_expand._core.glossary import Glossary
from iter_expand._core.history import HISTORY_KEY
from iter_expand._core.output import counted
from iter_expand._core.source import Source, absolute
from iter_expand._core.sql import call, literal, name, text, value_of
from iter_expand._export.overlap import ORIGIN_KEY

if TYPE_CHECKING:
    import pandas as pd


def format_of(connection: duckdb.DuckDBPyConnection, output: Path) -> str:
    """The format in which a file of this name will be read back."""
    by_name = value_of(connection, f"SELECT {call('iter_format_by_name', output.name)}") or "parquet"
    if by_name not in ("parquet", "pickle"):
        raise UsageError(f"{output}: convert writes Parquet or a pickle, so name the output *.parquet or *.pkl")
    return str(by_name)


def stored_runs(source: Source, campaign: str | None = None, drops_copies: bool = False) -> str:
    columns = "*" if campaign is None else f"* REPLACE ({text(campaign)} AS campaign)"
    once = f" ANTI JOIN {source.rows('copies')} USING (run_id)" if drops_copies else ""
    # Only a join can bring the runs out of order.
    order = " ORDER BY run_id" if source.condition or drops_copies else ""
    return f"SELECT {columns} FROM {source.rows('runs')}{once}{order}"


def refuse_to_merge(connection: duckdb.DuckDBPyConnection, source: Source, campaign: str) -> None:
    """One name for runs that were stored apart would pool them for good."""
    listed = f"SELECT DISTINCT campaign::VARCHAR FROM {source.rows('runs')} ORDER BY ALL"
    known = [own for (own,) in connection.execute(listed).fetchall()]
    if len({own or campaign for own in known}) > 1:
        names = ", ".join(repr(own) if own else "none" for own in known)
        raise UsageError(
            f"the runs belong to several campaigns ({names}), and the name {campaign!r} would merge them. "
            "Store them without a name to keep each one's own"
        )


def refuse_if_changed(connection: duckdb.DuckDBPyConnection, runs: str, stored: Path, keeps_types: bool) -> None:
    """Reads the user's own columns back from what was written. A pickle has only pandas' types to keep them in."""

    def types_of(rows: str) -> dict[str, str]:
        return dict(connection.execute(f"SELECT column_name, column_type FROM (DESCRIBE ({rows}))").fetchall())

    def digest(rows: str, column: str) -> object:
        values = f"{name(column)}::VARCHAR"
        return value_of(connection, f"SELECT sum(hash({values})) FILTER ({values} IS NOT NULL) FROM ({rows})")

    ours = set(Glossary(connection).introduced("read_runs")) - {"filename"}
    own = {column: kind for column, kind in types_of(runs).items() if column not in ours}
    if not own:
        return
    written = f"FROM {call('read_runs', absolute(stored))}"
    kept = types_of(written)
    for column, kind in own.items():
        is_retyped = keeps_types and kept.get(column) != kind
        if is_retyped or digest(runs, column) != (digest(written, column) if column in kept else None):
            advice = "Leave it out" if keeps_types else "Store the runs as Parquet"
            raise UsageError(
                f"this format cannot keep your column {column} ({kind}) as it is, so nothing is stored. {advice}"
            )


def pooling_warnings(connection: duckdb.DuckDBPyConnection, source: Source) -> list[str]:
    """Once they are in one file, the runs of several sources may no longer show which they came from."""
    if len(source.paths) == 1:
        return []
    mixed = f"SELECT detail FROM {source.rows('mixed_sources')} ORDER BY detail"
    details = [detail for (detail,) in connection.execute(mixed).fetchall()]
    if not details:
        return []
    return [f"warning: runs that clearly differ are pooled in {counted(len(details), 'configuration')}: {details[0]}"]


def to_parquet(
    connection: duckdb.DuckDBPyConnection, runs: str, path: Path, origin: str = "", history: str = "[]"
) -> None:
    # A row group is what is held in memory, and by default it would be the whole campaign.
    metadata = literal({ORIGIN_KEY: origin, HISTORY_KEY: history})
    options = f"FORMAT parquet, ROW_GROUP_SIZE 2048, KV_METADATA {metadata}"
    connection.execute(f"COPY ({runs}) TO {text(path)} ({options})")


def timers(connection: duckdb.DuckDBPyConnection, runs: str) -> list[str]:
    """Proteo's own, in their places. The second is T_US, or in older results T_spawn_real."""
    is_older = value_of(connection, f"SELECT count(T_spawn_real) > 0 AND count(T_US) = 0 FROM {runs}")
    return ["T_spawn", "T_spawn_real" if is_older else "T_US", "T_SR", "T_AR", "T_Malleability"]


def to_pickle(connection: duckdb.DuckDBPyConnection, runs: str, path: Path, history: str) -> None:
    """Proteo's 27 columns come first, as its scripts go by position. Every other one that holds anything follows."""
    from iter_expand._export.frames import nested_frame

    table = connection.sql(f"SELECT * EXCLUDE (run_id) FROM ({runs})").to_arrow_table()
    connection.register("runs", table)
    own_timers = timers(connection, "runs")
    proteos = [*table.column_names[: table.column_names.index("T_spawn")], *own_timers, "T_total"]
    others = [
        column for column in table.column_names if column not in proteos and table[column].null_count < len(table)
    ]
    # For a timer that a run lacks, Proteo's loader has None for each resize.
    filled = {timer: f"coalesce({timer}, list_resize([]::DOUBLE[], Total_Resizes)) AS {timer}" for timer in own_timers}
    columns = ", ".join(filled.get(column, name(column)) for column in proteos + others)
    arranged = connection.sql(f"SELECT {columns} FROM runs").to_arrow_table()
    frame = nested_frame(arranged, len(proteos), ["T_Malleability"])
    frame.attrs[HISTORY_KEY] = history
    _write_pickle(frame, path)


def _write_pickle(frame: "pd.DataFrame", path: Path) -> None:
    """pandas compresses as the name says, but for zstd it would need one more package."""
    import pyarrow as pa

    if path.suffix.lower() == ".zst":
        with pa.output_stream(path, compression="zstd") as stream:
            frame.to_pickle(stream, protocol=4)
    else:
        frame.to_pickle(path, protocol=4)
