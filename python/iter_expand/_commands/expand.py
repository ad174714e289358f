"""Write one of Proteo's derived tables as NAME0.pkl, NAME1.pkl and so on, as its scripts do."""

from argparse import ArgumentParser, Namespace

from iter_expand._commands import flags
from iter_expand._core.errors import UsageError
from iter_expand._core.output import say
from iter_expand._export import parts


def add_arguments(command: ArgumentParser) -> None:
    flags.source(command)
    flags.scheduler(command)
    command.add_argument(
        "name",
        metavar="NAME",
        nargs="?",
        help="how the files' names begin. The default is dataL, dataS or dataM, by the table",
    )
    command.add_argument(
        "max_rows",
        metavar="MAX_ROWS",
        nargs="?",
        type=int,
        default=100_000,
        help="a file is closed after the run that brings it to this many rows. The default is 100000",
    )
    command.add_argument("--format", choices=["pkl", "parquet", "csv"], default="pkl", help="the default is pkl")
    command.add_argument(
        "--layout",
        choices=["proteo", "default"],
        default="proteo",
        help="proteo gives the columns of Proteo's scripts; default gives those of our tables, with run_id",
    )
    command.add_argument("--table", choices=parts.TABLES, default="iterations", help="the default is iterations")
    flags.force(command, "replace files of these names, and remove the later parts that an earlier call left")
    flags.ignore_errors(command)
    flags.reading(command)


def run(arguments: Namespace) -> None:
    if arguments.max_rows < 1:
        raise UsageError(f"MAX_ROWS must be at least 1, not {arguments.max_rows}")
    if arguments.format == "pkl" and arguments.layout != "proteo":
        raise UsageError("--layout default needs --format parquet or csv")
    prefix = arguments.name or parts.TABLES[arguments.table].prefix
    form = parts.Form(arguments.table, arguments.format, arguments.layout)
    earlier = parts.existing_parts(prefix, form.suffix)
    with (
        flags.campaign(arguments) as campaign,
        campaign._reading(earlier, counts_once=False) as (connection, source, _),
    ):
        written = parts.expand(
            connection, source, prefix, arguments.max_rows, form, arguments.scheduler, arguments.force
        )
    if not written:
        print(f"The source has no {form.table}, so nothing was written")
    elif len(written) == 1:
        print(f"Wrote {written[0]}")
    else:
        print(f"Wrote {written[0]} to {written[-1]}")
    others = [path for path in earlier if path not in written]
    if removed := ", ".join(path.name for path in others if not path.exists()):
        say(f"removed {removed}, left from earlier")
    if kept := ", ".join(path.name for path in others if path.exists()):
        say(f"warning: named like its parts, but not part of this output: {kept}")
