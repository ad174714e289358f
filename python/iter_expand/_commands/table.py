"""Write a view as a table for a paper."""

from argparse import ArgumentParser, Namespace

from iter_expand._commands import flags


def add_arguments(command: ArgumentParser) -> None:
    flags.source(command)
    command.add_argument("view", metavar="VIEW", help="such as best_variants, speedups or resize_summary")
    flags.output(command, "a .tex, .md or .csv file")
    flags.reading(command, analyses=True)
    flags.metric_and_baseline(command)
    flags.selection(command)


def run(arguments: Namespace) -> None:
    with flags.campaign(arguments) as campaign:
        campaign.table(arguments.view, arguments.output, force=arguments.force, **flags.choices(arguments))
