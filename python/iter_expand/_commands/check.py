"""List a campaign's errors, doubts and warnings. Exits with 1 if there is an error, or a doubt that stops a query."""

from argparse import ArgumentParser, Namespace

from iter_expand._commands import flags
from iter_expand._commands.wording import in_shell_terms
from iter_expand._core.errors import users_errors
from iter_expand._core.history import history_of
from iter_expand._core.output import counted
from iter_expand._core.sql import hold_sources, quiet
from iter_expand._core.workers import working
from iter_expand._study.checks import Finding, to_resubmit


def add_arguments(command: ArgumentParser) -> None:
    flags.source(command)
    command.add_argument(
        "--repetitions",
        type=int,
        metavar="N",
        help="warn of configurations with fewer than N runs, and list the ids to submit again",
    )
    command.add_argument("--max-t-iter", type=float, metavar="SECONDS", help="warn of iterations that took longer")
    flags.planned(command)
    flags.reading(command)


def run(arguments: Namespace) -> int:
    again = []
    with flags.campaign(arguments) as campaign, users_errors(), working("checking"):
        hold_sources(quiet(campaign.connection))
        found = campaign.check(repetitions=arguments.repetitions, max_t_iter=arguments.max_t_iter)
        findings = list(map(Finding._make, found.fetchall()))
        is_stopped = any(finding.stops and finding.check_name == "skipped_file" for finding in findings)
        if arguments.repetitions and not is_stopped:
            again = to_resubmit(campaign.connection, campaign._source, arguments.repetitions, arguments.planned)
        history = [f"history: {step}" for step in history_of(campaign._source.files(campaign.connection))]
    for line in [*history, *findings, *again]:
        print(in_shell_terms(str(line), arguments.originals))
    errors = sum(finding.severity == "error" for finding in findings)
    print(f"{counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}")
    return 1 if errors or any(finding.stops for finding in findings) else 0
