"""Write a view as a table for a paper."""

from argparse import ArgumentParser, Namespace

from iter_expand._commands import flags


def add_arguments(command: ArgumentParser) -> None:
    flags.source(command)
    command.add_argument("view", metavar="VIEW", help="such as best_variants, speedups or resize_summary")
    flags.output(command, "a .tex, .md or .csv file; or .json or .parquet, which get the view's own columns")
    flags.reading(command, analyses=True)
    flags.metric_and_baseline(command)
    flags.selection(command)
    flags.rules(command)


def run(arguments: Namespace) -> None:
    with flags.campaign(arguments) as campaign:
        options = flags.choices(arguments) | flags.rule_options(arguments)
        campaign.table(arguments.view, arguments.output, force=arguments.force, **options)
