"""Write a site's summaries, which `merge` can combine with those of other sites."""

from argparse import ArgumentParser, Namespace

from iter_expand._commands import flags
from iter_expand._core.output import counted, say
from iter_expand._core.sql import value_of
from iter_expand._export.summaries import summarize


def add_arguments(command: ArgumentParser) -> None:
    flags.source(command)
    flags.output(command, "a .parquet file")
    flags.scheduler(command)
    command.add_argument("--site", required=True, metavar="NAME", help="what `merge` will call these results")
    flags.reading(command, analyses=True)


def run(arguments: Namespace) -> None:
    with (
        flags.campaign(arguments) as campaign,
        campaign._writing(arguments.output, arguments.force) as ((connection, source, _), partial),
    ):
        summarize(connection, source, arguments.site, partial, arguments.scheduler)
        negative = value_of(
            connection, f"SELECT count(*) FROM {source.rows('groups')} WHERE group_idx = 0 AND has_negative_timer"
        )
    if negative and not arguments.include_negative:
        say(f"left out {counted(negative, 'run')} with a negative timer; --include-negative keeps them")
