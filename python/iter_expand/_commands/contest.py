"""Rank the variants within one set of a benchmark harness's results, and say which tie with the best."""

from argparse import ArgumentParser, Namespace

from iter_expand._commands import flags
from iter_expand._core.source import Source, accepted
from iter_expand._study.contest import contest
from iter_expand._study.printed import as_markdown


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("source", metavar="SOURCE", help="a harness's results: a file, folder or glob")
    command.add_argument(
        "--by",
        required=True,
        metavar="NAME",
        help="the parameter whose values are the variants, or `benchmark` to set the benchmarks against each other",
    )
    command.add_argument("--metric", default="time", help="such as B/op or memory. The default is time")
    flags.direction(command)
    flags.ignore_errors(command, "skip the files that cannot be read, and name them")
    flags.accept(command)


def run(arguments: Namespace) -> None:
    options = Source((), arguments.ignore_errors, accept=accepted(arguments.accept))
    standings = contest(arguments.source, options, arguments.by, arguments.metric, arguments.higher_is_better)
    print(as_markdown(standings), end="")
