"""`iter-expand shell`: DuckDB's own shell, with the extension loaded."""

import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

import duckdb_cli

from iter_expand._loading import extension_path
from iter_expand._source import Source
from iter_expand._sql import quiet_connection, text


def command() -> list[str]:
    """The program itself, since its Python launcher would die of the Ctrl-C that cancels a query."""
    return [str(Path(duckdb_cli.__file__).with_name("duckdb")), "-unsigned", "-cmd", f"LOAD {text(extension_path())}"]


def shell(source: Source | None, arguments: Sequence[str]) -> int:
    views = []
    if source:
        with quiet_connection() as connection:
            views = [f"CREATE TEMP VIEW {name} AS {query};" for name, query in source.queries(connection).items()]
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        return subprocess.call([*command(), *(["-cmd", "\n".join(views)] if views else []), *arguments])
    finally:
        signal.signal(signal.SIGINT, previous)
