"""Say for each id how many repetitions are finished, running and damaged, and how many more it needs."""

from argparse import ArgumentParser, Namespace

from iter_expand._commands import flags
from iter_expand._core.errors import users_errors
from iter_expand._core.losses import copies_in_words, doubts_of
from iter_expand._core.output import say
from iter_expand._core.sql import hold_sources, quiet
from iter_expand._study.printed import Printed, as_text
from iter_expand._study.status import status


def add_arguments(command: ArgumentParser) -> None:
    flags.source(command)
    command.add_argument("--repetitions", type=int, metavar="N", help="each id needs N sound runs")
    command.add_argument(
        "--margin",
        type=float,
        help="each id needs enough runs to know its median to within this fraction, such as 0.05",
    )
    command.add_argument(
        "--metric",
        default="t_malleability",
        metavar="METRIC",
        help="the time that --margin is about. The default is t_malleability",
    )
    flags.planned(command)
    flags.reading(command)


def run(arguments: Namespace) -> None:
    # One bad file must not hide the state of the others.
    arguments.ignore_errors = True
    with flags.campaign(arguments) as campaign, users_errors():
        connection = hold_sources(quiet(campaign.connection))
        goals = arguments.repetitions, arguments.margin, arguments.metric, arguments.planned
        ids = status(connection, campaign._source, *goals)
        copies = sum(own.copies for own in ids.values())
        for doubt in copies_in_words(copies) + doubts_of(campaign._source, connection):
            say(doubt)
    counts = ["finished", "running", "damaged"]
    if arguments.repetitions is not None or arguments.margin is not None:
        counts.append("needs")
    rows = [
        (f"{name}/R{number}" if name else f"R{number}", *(getattr(own, count) for count in counts))
        for (name, number), own in ids.items()
    ]
    total = ("all", *(sum(getattr(own, count) for own in ids.values()) for count in counts))
    table = Printed(["id", *counts], [*rows, total])
    if any(own.age is not None for own in ids.values()):
        ages = [*(_in_words(own.age) for own in ids.values()), ""]
        table = Printed([*table.headings, "age"], [(*row, age) for row, age in zip(table.rows, ages, strict=True)])
    print(as_text(table))


def _in_words(seconds: float | None) -> str:
    if seconds is None:
        return ""
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f}{unit}"
    return f"{seconds:.0f}s"
