"""Draw a figure for a paper, and print its caption."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import get_args

from iter_expand._campaign import Kind
from iter_expand._commands import flags
from iter_expand._study.choices import Choices


def add_arguments(command: ArgumentParser) -> None:
    flags.source(command)
    command.add_argument("kind", metavar="KIND", choices=get_args(Kind), help=", ".join(get_args(Kind)))
    flags.output(command, "a .pdf, .svg or .png file")
    flags.reading(command, analyses=True)
    flags.metric_and_baseline(command)
    flags.selection(command)
    command.add_argument("--run", dest="run_id", type=int, metavar="ID", help="the run_id that the kind `run` draws")
    command.add_argument(
        "--rename",
        action="append",
        type=_renaming,
        default=[],
        metavar="OLD=NEW",
        help="call a variant or a campaign by another name. May be repeated",
    )
    command.add_argument("--scale", choices=["log", "linear"], help="of the values. The default depends on their range")
    command.add_argument("--size", type=_size, metavar="WxH", help="in inches, such as 3.5x2")
    command.add_argument("--caption", action="store_true", help="put the caption into the picture")


def _renaming(text: str) -> tuple[str, str]:
    # The name of a variant whose strategy is unknown holds a code, as in `Merge SS=1`.
    parts = re.split(r"(?<!\b[SR][SM])(?<!\bDist)=", text, maxsplit=1)
    if len(parts) != 2:
        raise ArgumentTypeError(f"expected OLD=NEW, found {text!r}")
    return parts[0], parts[1]


def _size(text: str) -> tuple[float, float]:
    try:
        width, height = map(float, text.lower().split("x"))
    except ValueError:
        raise ArgumentTypeError(f"expected inches such as 3.5x2, found {text!r}") from None
    return width, height


def run(arguments: Namespace) -> None:
    from iter_expand._study.figures import Form, draw, style

    file_format = style.file_format(arguments.output)
    choices = Choices.of(**flags.choices(arguments), rename=dict(arguments.rename), run=arguments.run_id)
    form = Form(arguments.scale, arguments.size, arguments.caption)
    with (
        flags.campaign(arguments) as campaign,
        campaign._writing(arguments.output, arguments.force) as (reading, partial),
        campaign._studying(reading, choices) as studies,
    ):
        figure, caption = draw(studies, arguments.kind, form)
        style.save(figure, partial, file_format)
    print(caption)
