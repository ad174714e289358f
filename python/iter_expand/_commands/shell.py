"""Open the DuckDB shell, with every table and view defined over SOURCE."""

import signal
import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from iter_expand._commands import flags
from iter_expand._core.loading import extension_path
from iter_expand._core.sql import text
from iter_expand._core.system import SHELL_PROGRAM


def add_arguments(command: ArgumentParser) -> None:
    flags.ignore_errors(command)
    flags.source(command, "?")
    flags.reading(command, analyses=True)
    command.usage = "iter-expand shell [OPTIONS] [SOURCE] [-- DUCKDB_ARGUMENTS]"


def run(arguments: Namespace) -> int:
    if arguments.source is None:
        return _start(arguments.rest)
    with flags.campaign(arguments) as campaign:
        with campaign._reading() as reading:
            queries = reading.source.queries(reading.connection)
        views = "\n".join(f"CREATE TEMP VIEW {name} AS {query};" for name, query in queries.items())
        return _start(["-cmd", views, *arguments.rest])


def shell_command() -> list[str]:
    """The program itself, since its Python launcher would die of the Ctrl-C that cancels a query."""
    import duckdb_cli

    program = Path(duckdb_cli.__file__).with_name(SHELL_PROGRAM)
    return [str(program), "-unsigned", "-cmd", f"LOAD {text(extension_path())}"]


def _start(arguments: Sequence[str]) -> int:
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        return subprocess.call([*shell_command(), *arguments])
    finally:
        signal.signal(signal.SIGINT, previous)
