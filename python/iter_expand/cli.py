"""The command `iter-expand`: its arguments, and its errors in one line."""

import argparse
import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from iter_expand import _commands

PICKLES = "SOURCE can be a .pkl. Opening a pickle can run code, so only use pickles that you trust."
EXTRAS = {
    "pandas": "pandas",
    "pyarrow": "pandas",
    "numpy": "pandas",
    "matplotlib": "plots",
    "dask": "dask",
    "distributed": "dask",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"iter-expand: {message} (see `{self.prog} --help`)\n")


def parser() -> argparse.ArgumentParser:
    main = _Parser(prog="iter-expand", description="Proteo run records as SQL tables.", epilog=PICKLES)
    commands = main.add_subparsers(required=True, metavar="COMMAND")
    source_help = "raw results (a folder or glob), or Parquet, Arrow, JSON or a pickle"

    def command(
        run: Callable[[argparse.Namespace], int | None], summary: str, *features: str
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(run.__name__, help=summary, description=summary, epilog=PICKLES)
        sub.set_defaults(run=run)
        if "source" in features:
            sub.add_argument("source", metavar="SOURCE", help=source_help)
        if "output" in features:
            sub.add_argument("output", metavar="OUTPUT", type=Path)
        if "output" in features or "force" in features:
            sub.add_argument("--force", action="store_true", help="replace the output if it exists")
        if "output" in features or "skip" in features:
            sub.add_argument(
                "--ignore-errors", action="store_true", help="skip the runs that `check` reports as errors"
            )
        if "cluster" in features:
            sub.add_argument(
                "--scheduler", metavar="ADDRESS", help="run on this Dask cluster, which must see the files"
            )
        return sub

    shell = command(_commands.shell, "Open the DuckDB shell, with every view defined over SOURCE.", "skip")
    shell.add_argument("source", metavar="SOURCE", nargs="?", help=source_help)
    shell.usage = "iter-expand shell [--ignore-errors] [SOURCE] [-- DUCKDB_ARGUMENTS]"

    check = command(_commands.check, "List errors and warnings. Exits with 1 if there are errors.", "source")
    check.add_argument("--repetitions", type=int, help="warn of files with fewer runs")
    check.add_argument("--max-t-iter", type=float, metavar="SECONDS", help="warn of longer iterations")

    convert = command(_commands.convert, "Store a pickle, or any other source, as Parquet.", "source", "output")
    convert.add_argument("--dialect", choices=["C", "D", "E"], help="record this dialect where none is known")

    expand = command(
        _commands.expand, "Write the iterations as NAME0.pkl, NAME1.pkl, ... like Proteo's script.", "source", "cluster"
    )
    expand.add_argument(
        "name", metavar="NAME", nargs="?", default="dataL", help="default: dataL; files are overwritten"
    )
    expand.add_argument(
        "max_rows",
        metavar="MAX_ROWS",
        nargs="?",
        type=int,
        default=100_000,
        help="rows after which a file is closed; default: 100000",
    )
    expand.add_argument("--format", choices=["pkl", "parquet", "csv"], default="pkl")
    expand.add_argument(
        "--layout", choices=["proteo", "default"], default="proteo", help="default has keys and flat columns"
    )

    command(
        _commands.publish,
        "Write a database for BI tools: DuckDB, or SQLite if OUTPUT ends in .sqlite.",
        "source",
        "output",
    )
    command(_commands.report, "Write one HTML page of findings and charts.", "source", "output")

    summarize = command(
        _commands.summarize, "Write a site's mergeable summaries as Parquet.", "source", "output", "cluster"
    )
    summarize.add_argument("--site", required=True, metavar="NAME")

    merge = command(_commands.merge, "Print each site's figures, then the global ones, as CSV.", "force")
    merge.epilog = None
    merge.add_argument(
        "files", metavar="FILE", nargs="+", type=Path, help="written by summarize, or by merge as Parquet"
    )
    merge.add_argument("-o", "--output", type=Path, help="write to this .parquet or .csv instead")
    return main


def main(words: Sequence[str] | None = None) -> int:
    words, rest = list(sys.argv[1:] if words is None else words), []
    if words[:1] == ["shell"] and "--" in words:
        words, rest = words[: words.index("--")], words[words.index("--") + 1 :]
    arguments = parser().parse_args(words, argparse.Namespace(rest=rest))
    # A batch system ends a job with SIGTERM. Unwinding removes the half-written files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(arguments.run(arguments) or 0)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except ModuleNotFoundError as error:
        extra = EXTRAS.get(str(error.name).partition(".")[0], "all")
        message = f"this needs {error.name}: pip install 'iter-expand[{extra}]'"
    except Exception as error:
        message = str(error) or type(error).__name__
    print("iter-expand:", *message.split(), file=sys.stderr)
    return 2
