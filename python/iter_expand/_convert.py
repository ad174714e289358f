"""`iter-expand convert`: any source as one Parquet file, or as the pickle that Proteo's notebook reads."""

from pathlib import Path

import duckdb

from iter_expand._overlap import ORIGIN_KEY
from iter_expand._source import Source
from iter_expand._sql import name, text

PICKLES = (".pkl", ".pickle")


def to_parquet(connection: duckdb.DuckDBPyConnection, source: Source, path: Path, origin: str = "") -> None:
    # A row group is what is held in memory, and by default it would be the whole campaign.
    options = f"FORMAT parquet, ROW_GROUP_SIZE 2048, KV_METADATA {{{ORIGIN_KEY}: {text(origin)}}}"
    connection.execute(f"COPY (FROM {source.call('read_runs')}) TO {text(path)} ({options})")


def timers(connection: duckdb.DuckDBPyConnection, runs: str) -> list[str]:
    """Proteo's own, in their places. The second is T_US, or in older results T_spawn_real."""
    [(is_older,)] = connection.execute(f"SELECT count(T_spawn_real) > 0 AND count(T_US) = 0 FROM {runs}").fetchall()
    return ["T_spawn", "T_spawn_real" if is_older else "T_US", "T_SR", "T_AR", "T_Malleability"]


def to_pickle(connection: duckdb.DuckDBPyConnection, source: Source, path: Path) -> None:
    """Proteo's 27 columns come first, as its scripts go by position. Every other one that holds anything follows."""
    from iter_expand._frames import nested_frame

    runs = connection.sql(f"SELECT * EXCLUDE (run_id) FROM {source.call('read_runs')}").to_arrow_table()
    connection.register("runs", runs)
    always, own_timers = runs.column_names[: runs.column_names.index("T_spawn")], timers(connection, "runs")
    own = [*always, *own_timers, "T_total"]
    others = [column for column in runs.column_names if column not in own and runs[column].null_count < len(runs)]
    # For a timer that a run lacks, the loader has None for each resize.
    filled = {timer: f"coalesce({timer}, list_resize([]::DOUBLE[], Total_Resizes)) AS {timer}" for timer in own_timers}
    table = connection.sql(
        f"SELECT {', '.join(filled.get(column, name(column)) for column in own + others)} FROM runs"
    ).to_arrow_table()
    nested_frame(table, len(own), ["T_Malleability"]).to_pickle(path, protocol=4)
