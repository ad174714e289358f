"""The arguments that several commands share, and the campaign that they name."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer
from pathlib import Path
from typing import Any

from iter_expand import _campaign
from iter_expand._core.losses import ACCEPTED
from iter_expand._study.choices import Rules

SOURCE = "Proteo's raw results (a folder, glob or archive), or its runs as a pickle, Parquet, Arrow, JSON or CSV"
CHOOSING = ("metric", "baseline", "panel", "campaign", "direction", "cell", "variant")
READING = ("ignore_errors", "repair", "dialect", "include_negative", "running", "dead", "accept", "condition")


def source(command: ArgumentParser, count: str | None = None) -> None:
    command.add_argument("source", metavar="SOURCE", nargs=count, help=SOURCE)


def output(command: ArgumentParser, help: str) -> None:
    command.add_argument("output", metavar="OUTPUT", type=Path, help=help)
    force(command)
    ignore_errors(command)


def force(command: ArgumentParser, help: str = "replace the output if it exists") -> None:
    command.add_argument("--force", action="store_true", help=help)


def ignore_errors(command: ArgumentParser, help: str = "skip the runs that `check` reports as errors") -> None:
    command.add_argument("--ignore-errors", action="store_true", help=help)


def direction(command: _ActionsContainer) -> None:
    ways = command.add_mutually_exclusive_group()
    for way in ("higher", "lower"):
        ways.add_argument(
            f"--{way}-is-better",
            dest="higher_is_better",
            action="store_const",
            const=way == "higher",
            help=f"{way} values of the metric are better, where the results do not say",
        )


def scheduler(command: ArgumentParser) -> None:
    command.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask cluster, whose workers must see the same files"
    )


def reading(command: ArgumentParser, analyses: bool = False) -> None:
    of_runs(command, analyses)
    accept(command)


def of_runs(command: _ActionsContainer, analyses: bool) -> None:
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
    command.add_argument(
        "--where",
        dest="condition",
        metavar="CONDITION",
        help="only the runs that meet this SQL over the columns of read_runs, such as 'repetition > 0'",
    )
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
        default="t_malleability",
        metavar="METRIC",
        help="what to show: a timer such as t_spawn or t_total, t_equal_progress, or an expression such as "
        "'t_spawn + t_sr'. The default is t_malleability, the time of a resize",
    )
    command.add_argument(
        "--baseline",
        metavar="NAME",
        help="the variant that speedups are measured against. The default is the one that can be compared most often",
    )


def rules(command: ArgumentParser) -> None:
    """The options of the views that change their numbers or their winners."""
    add = command.add_argument
    add("--drop-outliers", action="store_true", help="leave out the values that iter.outliers lists for the metric")
    add("--choose", choices=["lowest", "most_cells"], help="a cell's winner: the lowest, or of its ties the commonest")
    add("--method", choices=["ranks", "parametric", "tolerance"], help="what decides a tie. The default is ranks")
    add("--level", type=float, help="of the tests. The default is 0.05")
    add("--tolerance", type=float, help="for the method of that name, as a fraction. The default is 0.05")
    add("--bound", type=float, help="admit only variants whose resize is at most this fraction above the shortest")
    add("--skip-iters", type=int, metavar="N", help="leave out each group's first N iterations")


def rule_options(arguments: Namespace) -> dict[str, Any]:
    return {key: getattr(arguments, key) for key in vars(Rules()) if getattr(arguments, key) is not None}


def _renaming(text: str) -> tuple[str, str]:
    # The name of a variant whose strategy is unknown holds a code, as in `Merge SS=1`.
    parts = re.split(r"(?<!\b[SR][SM])(?<!\bDist)=", text, maxsplit=1)
    if len(parts) != 2:
        raise ArgumentTypeError(f"expected OLD=NEW, found {text!r}")
    return parts[0], parts[1]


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
    command.add_argument(
        "--rename",
        action="append",
        type=_renaming,
        default=[],
        metavar="OLD=NEW",
        help="call a variant or a campaign by another name. May be repeated",
    )


def choices(arguments: Namespace) -> dict[str, Any]:
    return {key: getattr(arguments, key) for key in CHOOSING} | {"rename": dict(arguments.rename)}


def reading_options(arguments: Namespace) -> dict[str, Any]:
    return {key: value for key, value in vars(arguments).items() if key in READING}


def campaign(arguments: Namespace) -> _campaign.Campaign:
    opened = _campaign.open(arguments.source, **reading_options(arguments))
    # Messages name a pipe, and not its temporary copy.
    arguments.originals.update(opened._copies.originals)
    return opened
