"""Draw a figure for a paper, and print its caption."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import get_args

from iter_expand._campaign import Kind
from iter_expand._commands import flags
from iter_expand._study.choices import Choices, Rules


def add_arguments(command: ArgumentParser) -> None:
    flags.source(command)
    command.add_argument("kind", metavar="KIND", choices=get_args(Kind), help=", ".join(get_args(Kind)))
    flags.output(command, "a .pdf, .svg or .png file")
    flags.reading(command, analyses=True)
    flags.metric_and_baseline(command)
    flags.selection(command)
    flags.rules(command)
    command.add_argument("--run", dest="run_id", type=int, metavar="ID", help="the run_id that the kind `run` draws")
    command.add_argument("--ylim", type=_limits, metavar="LOW,HIGH", help="the ends of the axis of values")
    command.add_argument("--scale", choices=["log", "linear"], help="of the values. The default depends on their range")
    command.add_argument("--size", type=_size, metavar="WxH", help="in inches, such as 3.5x2")
    command.add_argument("--caption", action="store_true", help="put the caption into the picture")


def _limits(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(","))
    except ValueError:
        raise ArgumentTypeError(f"expected two numbers such as 0,20, found {text!r}") from None
    return low, high


def _size(text: str) -> tuple[float, float]:
    try:
        width, height = map(float, text.lower().split("x"))
    except ValueError:
        raise ArgumentTypeError(f"expected inches such as 3.5x2, found {text!r}") from None
    return width, height


def run(arguments: Namespace) -> None:
    from iter_expand._study.figures import Form, draw, style

    file_format = style.file_format(arguments.output)
    choices = Choices.of(
        **flags.choices(arguments), run=arguments.run_id, rules=Rules.of(flags.rule_options(arguments))
    )
    form = Form(arguments.scale, arguments.size, arguments.caption, ylim=arguments.ylim)
    with (
        flags.campaign(arguments) as campaign,
        campaign._writing(arguments.output, arguments.force) as (reading, partial),
        campaign._studying(reading, choices) as studies,
    ):
        figure, caption = draw(studies, arguments.kind, form)
        style.save(figure, partial, file_format)
    print(caption)
