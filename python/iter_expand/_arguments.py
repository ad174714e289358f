"""The arguments of the command `iter-expand`."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, get_args

from iter_expand import _commands, _expand
from iter_expand._campaign import Kind
from iter_expand._study import METRICS
from iter_expand._version import __version__

SOURCE = "raw results (a folder, glob or archive), or runs as a pickle, Parquet, Arrow, JSON or CSV"
Command = argparse.ArgumentParser


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"iter-expand: {message} (see `{self.prog} --help`)\n")


def _force(command: Command, help: str = "replace the output if it exists") -> None:
    command.add_argument("--force", action="store_true", help=help)


def _skip(command: Command) -> None:
    command.add_argument("--ignore-errors", action="store_true", help="skip the runs that `check` reports as errors")


def _files(command: Command, between: str = "", sources: str | None = None, **choices: object) -> None:
    command.add_argument("source", metavar="SOURCE", nargs=sources, help=SOURCE)
    if between:
        command.add_argument(between.lower(), metavar=between, **choices)  # type: ignore[arg-type]
    command.add_argument("output", metavar="OUTPUT", type=Path)
    _force(command)
    _skip(command)


def _cluster(command: Command) -> None:
    command.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, which must see the files")


def _reading(command: Command, analyses: bool = False) -> None:
    command.add_argument("--dialect", choices=["C", "D", "E"], help="the dialect of the runs that do not show theirs")
    command.add_argument("--repair", action="store_true", help="pair raw blocks that a dead repetition put out of step")
    if analyses:
        command.add_argument("--include-negative", action="store_true", help="keep the runs that have a negative timer")


def _choices(command: Command, has_panels: bool = True) -> None:
    _reading(command, analyses=True)
    command.add_argument(
        "--metric",
        choices=METRICS,
        default="t_malleability",
        metavar="METRIC",
        help=f"of {', '.join(METRICS)}; default: the first",
    )
    command.add_argument(
        "--baseline",
        metavar="NAME",
        help="the variant that speedups are against; default: the first that met others in the most cells",
    )
    if has_panels:
        command.add_argument(
            "--panel", type=int, metavar="N", help="which workload and setup, by size from 1; default: the largest"
        )


def parser() -> argparse.ArgumentParser:
    main = _Parser(prog="iter-expand", description="Proteo run records as SQL tables.")
    main.add_argument("--version", action="version", version=f"iter-expand {__version__}")
    commands = main.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace], int | None], summary: str) -> Command:
        sub = commands.add_parser(run.__name__, help=summary, description=summary)
        sub.set_defaults(run=run)
        return sub

    shell = command(_commands.shell, "Open the DuckDB shell, with every view defined over SOURCE.")
    _skip(shell)
    shell.add_argument("source", metavar="SOURCE", nargs="?", help=SOURCE)
    _reading(shell, analyses=True)
    shell.usage = "iter-expand shell [OPTIONS] [SOURCE] [-- DUCKDB_ARGUMENTS]"

    check = command(_commands.check, "List errors and warnings. Exits with 1 if there are errors.")
    check.add_argument("source", metavar="SOURCE", help=SOURCE)
    check.add_argument(
        "--repetitions", type=int, help="warn of configurations with fewer runs, and list the ids to submit again"
    )
    check.add_argument("--max-t-iter", type=float, metavar="SECONDS", help="warn of longer iterations")
    _reading(check)

    convert = command(
        _commands.convert, "Store sources as one Parquet file, or as Proteo's pickle if OUTPUT ends in .pkl."
    )
    _files(convert, sources="+")
    _reading(convert)

    _expand_arguments(
        command(_commands.expand, "Write a derived table as NAME0.pkl, NAME1.pkl, ... like Proteo's scripts.")
    )

    publish = command(_commands.publish, "Write a database for BI tools: DuckDB, or SQLite if OUTPUT ends in .sqlite.")
    _files(publish)
    publish.add_argument("--live", action="store_true", help="store views over the source, which need the extension")
    _reading(publish, analyses=True)

    report = command(
        _commands.report, "Write the findings and all figures as one HTML page, or as a PDF if OUTPUT ends in .pdf."
    )
    _files(report)
    _choices(report, has_panels=False)

    figure = command(_commands.figure, "Draw a figure for a paper, as .pdf, .svg or .png.")
    _files(figure, "KIND", choices=get_args(Kind), help=", ".join(get_args(Kind)))
    _choices(figure)

    table = command(_commands.table, "Write a view as a table for a paper, as .tex, .md or .csv.")
    _files(table, "VIEW", help="such as best_variants, speedups or resize_summary")
    _choices(table)

    _compare_arguments(
        command(
            _commands.compare,
            "Say what changed between two campaigns or harness results. Exits with 1 if anything is slower.",
        )
    )

    summarize = command(_commands.summarize, "Write a site's mergeable summaries as Parquet.")
    _files(summarize)
    _cluster(summarize)
    summarize.add_argument("--site", required=True, metavar="NAME")
    _reading(summarize, analyses=True)

    merge = command(_commands.merge, "Print each site's figures, then the global ones, as CSV.")
    _force(merge)
    merge.add_argument(
        "files", metavar="FILE", nargs="+", type=Path, help="written by summarize, or by merge as Parquet"
    )
    merge.add_argument("-o", "--output", type=Path, help="write to this .parquet or .csv instead")

    repository = command(
        _commands.repository, "Write a signed extension repository, and print the SQL that installs from it."
    )
    repository.add_argument("folder", metavar="FOLDER", type=Path)
    repository.add_argument("--key", required=True, metavar="KEY.pem", type=Path, help="a private RSA key of 2048 bits")
    repository.add_argument(
        "--name", default="iter_expand", help="what the SQL calls the repository; default: iter_expand"
    )
    repository.add_argument("--url", help="where users will find FOLDER; default: its absolute path")
    return main


def _expand_arguments(expand: Command) -> None:
    expand.add_argument("source", metavar="SOURCE", help=SOURCE)
    _cluster(expand)
    expand.add_argument(
        "name", metavar="NAME", nargs="?", help="default: dataL, dataS or dataM, by the table; files are overwritten"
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
    expand.add_argument("--table", choices=_expand.TABLES, default="iterations")
    _force(expand, "remove the higher-numbered parts that an earlier call left")
    _skip(expand)
    _reading(expand)


def _compare_arguments(compare: Command) -> None:
    compare.add_argument("old", metavar="OLD", help="a file, folder or glob")
    compare.add_argument("new", metavar="NEW")
    compare.add_argument(
        "--margin", type=float, default=0.05, help="the change that counts, as a fraction; default: 0.05"
    )
    compare.add_argument("--metric", choices=METRICS, metavar="METRIC", help="of campaigns, compare only this one")
    compare.add_argument(
        "--figure", metavar="OUTPUT", type=Path, help="draw each ratio with its interval, as .pdf, .svg or .png"
    )
    _force(compare)
    _skip(compare)
    _reading(compare, analyses=True)
