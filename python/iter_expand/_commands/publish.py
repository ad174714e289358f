"""Write a database for BI tools, with every table and view."""

from argparse import ArgumentParser, Namespace

from iter_expand._commands import flags
from iter_expand._export.databases import live_settings


def add_arguments(command: ArgumentParser) -> None:
    flags.source(command)
    flags.output(command, "a DuckDB file or, if its name ends in .sqlite, a SQLite file")
    command.add_argument(
        "--live", action="store_true", help="store views that read the source afresh. The tool must load the extension"
    )
    flags.reading(command, analyses=True)


def run(arguments: Namespace) -> None:
    with flags.campaign(arguments) as campaign:
        campaign.publish(arguments.output, live=arguments.live, force=arguments.force)
    if arguments.live:
        print(live_settings(arguments.output))
