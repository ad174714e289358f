"""Store the runs of one or more sources in one file."""

from argparse import ArgumentParser, Namespace

from iter_expand._commands import flags


def add_arguments(command: ArgumentParser) -> None:
    flags.source(command, "+")
    flags.output(command, "a .parquet file, which is the fastest to read, or a .pkl file for Proteo's notebook")
    command.add_argument("--campaign", metavar="NAME", help="store the runs as this campaign, which is never pooled")
    flags.reading(command)


def run(arguments: Namespace) -> None:
    with flags.campaign(arguments) as campaign:
        campaign.convert(arguments.output, campaign=arguments.campaign, force=arguments.force)
