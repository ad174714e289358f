"""The arguments that several commands share, and the campaign that they name."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from iter_expand import _campaign
from iter_expand._core.losses import ACCEPTED
from iter_expand._study.choices import METRICS

SOURCE = "Proteo's raw results (a folder, glob or archive), or its runs as a pickle, Parquet, Arrow, JSON or CSV"
CHOOSING = ("metric", "baseline", "panel", "campaign", "direction", "cell", "variant")
READING = ("ignore_errors", "repair", "dialect", "include_negative", "running", "dead", "accept")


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
    command.add_argument(
        "--running",
        action="store_true",
        help="jobs are still writing: leave out the repetitions that have not finished",
    )
    command.add_argument(
        "--dead",
        action="append",
        metavar="ID:N",
        help="a repetition that died, where --repair cannot tell: R3:2 is the third that R3 started. May be repeated",
    )
    accept(command)
    if analyses:
        command.add_argument(
            "--include-negative", action="store_true", help="analyse the runs that have a negative timer too"
        )


def accept(command: ArgumentParser) -> None:
    command.add_argument(
        "--accept",
        action="append",
        choices=ACCEPTED,
        metavar="DOUBT",
        help=f"go on in spite of a doubt: {', '.join(ACCEPTED)}. May be repeated",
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


def planned(command: ArgumentParser) -> None:
    command.add_argument(
        "--planned",
        type=_ids_or_path,
        metavar="IDS",
        help="the ids that should run, such as 0-9,12, or the folder of their configuration files. "
        "The default is those that left a file and, if they are the fewer, those between them",
    )


def _ids_or_path(text: str) -> list[int] | str:
    if not re.fullmatch(r"\d{1,6}(-\d{1,6})?(,\d{1,6}(-\d{1,6})?)*", text):
        return text
    ranges = [[int(end) for end in part.split("-")] for part in text.split(",")]
    return [config_id for ends in ranges for config_id in range(ends[0], ends[-1] + 1)]


def selection(command: ArgumentParser) -> None:
    """What a figure or a table shows."""
    for flag, metavar, help in [
        ("--campaign", "NAME", "show this campaign"),
        ("--direction", "DIRECTION", "show only expand, shrink or same"),
        ("--cell", "CELL", "show this cell, written 2→8 or '2->8'"),
        ("--variant", "NAME", "show this variant, by its short or its full name"),
    ]:
        command.add_argument(flag, action="append", metavar=metavar, help=f"{help}. Repeat it for more, in that order")
    command.add_argument(
        "--panel",
        type=int,
        metavar="N",
        help="runs that did different work form separate panels. This chooses the Nth largest",
    )


def choices(arguments: Namespace) -> dict[str, Any]:
    return {key: getattr(arguments, key) for key in CHOOSING}


def reading_options(arguments: Namespace) -> dict[str, Any]:
    return {key: value for key, value in vars(arguments).items() if key in READING}


def campaign(arguments: Namespace) -> _campaign.Campaign:
    opened = _campaign.open(arguments.source, **reading_options(arguments))
    # Messages name a pipe, and not its temporary copy.
    arguments.originals.update(opened._copies.originals)
    return opened
