"""Say what changed between two campaigns, or two runs of a benchmark suite. Exits with 1 if anything is slower."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from iter_expand._commands import flags
from iter_expand._core.errors import UsageError
from iter_expand._study.comparison import MORE_VALUES, compare


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("old", metavar="OLD", help="the earlier results: a file, folder or glob")
    command.add_argument("new", metavar="NEW", help="the later results")
    command.add_argument(
        "--margin", type=float, default=0.05, help="the smallest change that counts, as a fraction. The default is 0.05"
    )
    command.add_argument(
        "--metric",
        help="what to compare, such as B/op, user or t_spawn. The default is a harness's time, or all of Proteo's",
    )
    command.add_argument(
        "--strict", action="store_true", help="also exit with 1 if a row failed, was removed or could not be tested"
    )
    command.add_argument(
        "--figure", metavar="OUTPUT", type=Path, help="draw each ratio with its interval, as .pdf, .svg or .png"
    )
    flags.force(command)
    flags.ignore_errors(command, "skip the files and runs that cannot be read, and name them")
    flags.accept(command)
    of_harnesses = command.add_argument_group("for a benchmark harness's results")
    flags.direction(of_harnesses)
    of_harnesses.add_argument(
        "--statistic",
        choices=["median", "min"],
        default="median",
        help="what stands for one process. The default is median",
    )
    flags.of_runs(command.add_argument_group("for Proteo's runs"), analyses=True)


def run(arguments: Namespace) -> int:
    comparison = compare(
        arguments.old,
        arguments.new,
        margin=arguments.margin,
        metric=arguments.metric,
        figure=arguments.figure,
        force=arguments.force,
        strict=arguments.strict,
        higher_is_better=arguments.higher_is_better,
        statistic=arguments.statistic,
        **flags.reading_options(arguments),
    )
    if comparison.changes:
        print(comparison)
    if comparison.exit_status == 2:
        raise UsageError(
            MORE_VALUES if comparison.measured() else "nothing was measured on both sides, so there is no ratio"
        )
    return comparison.exit_status
