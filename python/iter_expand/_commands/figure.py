"""Draw a figure for a paper."""

from argparse import ArgumentParser, Namespace
from typing import get_args

from iter_expand._campaign import Kind
from iter_expand._commands import flags


def add_arguments(command: ArgumentParser) -> None:
    flags.source(command)
    command.add_argument("kind", metavar="KIND", choices=get_args(Kind), help=", ".join(get_args(Kind)))
    flags.output(command, "a .pdf, .svg or .png file")
    flags.reading(command, analyses=True)
    flags.metric_and_baseline(command)
    flags.panel(command)


def run(arguments: Namespace) -> None:
    from iter_expand._study.figures import draw, style

    form = style.file_format(arguments.output)
    with (
        flags.campaign(arguments) as campaign,
        campaign._writing(arguments.output, arguments.force) as (reading, partial),
        campaign._studying(reading, arguments.panel, arguments.metric, arguments.baseline) as study,
    ):
        style.save(draw(study, arguments.kind), partial, form)
