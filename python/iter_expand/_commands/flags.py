"""The arguments that several commands share, and the campaign that they name."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from iter_expand import _campaign
from iter_expand._study.study import METRICS

SOURCE = "Proteo's raw results (a folder, glob or archive), or its runs as a pickle, Parquet, Arrow, JSON or CSV"
READING = ("ignore_errors", "repair", "dialect", "include_negative")


def source(command: ArgumentParser, count: str | None = None) -> None:
    command.add_argument("source", metavar="SOURCE", nargs=count, help=SOURCE)


def output(command: ArgumentParser, help: str) -> None:
    command.add_argument("output", metavar="OUTPUT", type=Path, help=help)
    force(command)
    ignore_errors(command)


def force(command: ArgumentParser, help: str = "replace the output if it exists") -> None:
    command.add_argument("--force", action="store_true", help=help)


def ignore_errors(command: ArgumentParser) -> None:
    command.add_argument("--ignore-errors", action="store_true", help="skip the runs that `check` reports as errors")


def scheduler(command: ArgumentParser) -> None:
    command.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask cluster, whose workers must see the same files"
    )


def reading(command: ArgumentParser, analyses: bool = False) -> None:
    command.add_argument(
        "--dialect",
        choices=["C", "D", "E"],
        help="which version of Proteo's strategy codes to assume when a run does not say. "
        "Code 1 means no strategy in C, and a thread in D and E",
    )
    command.add_argument(
        "--repair",
        action="store_true",
        help="where a repetition died and left raw files out of step, pair their blocks by their times",
    )
    if analyses:
        command.add_argument(
            "--include-negative", action="store_true", help="analyse the runs that have a negative timer too"
        )


def metric_and_baseline(command: ArgumentParser) -> None:
    command.add_argument(
        "--metric",
        choices=METRICS,
        default="t_malleability",
        metavar="METRIC",
        help=f"the time to show: {', '.join(METRICS)}. The default is t_malleability, the time of a resize",
    )
    command.add_argument(
        "--baseline",
        metavar="NAME",
        help="the variant that speedups are measured against. The default is the one that can be compared most often",
    )


def panel(command: ArgumentParser) -> None:
    command.add_argument(
        "--panel",
        type=int,
        metavar="N",
        help="runs that did different work form separate panels. This chooses the Nth largest",
    )


def reading_options(arguments: Namespace) -> dict[str, Any]:
    return {key: value for key, value in vars(arguments).items() if key in READING}


def campaign(arguments: Namespace) -> _campaign.Campaign:
    opened = _campaign.open(arguments.source, **reading_options(arguments))
    # Messages name a pipe, and not its temporary copy.
    arguments.originals.update(opened._copies.originals)
    return opened
