"""Write a report of a campaign: what was measured, what won, and what is wrong."""

from argparse import ArgumentParser, Namespace

from iter_expand._commands import flags


def add_arguments(command: ArgumentParser) -> None:
    flags.source(command)
    flags.output(command, "an .html page to explore, which works offline, or a .pdf")
    flags.reading(command, analyses=True)
    flags.metric_and_baseline(command)
    flags.rules(command)


def run(arguments: Namespace) -> None:
    with flags.campaign(arguments) as campaign:
        options = {"metric": arguments.metric, "baseline": arguments.baseline, **flags.rule_options(arguments)}
        campaign.report(arguments.output, force=arguments.force, **options)
