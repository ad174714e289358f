"""The command `iter-expand`: its parser, its messages and its exit status."""

import argparse
import logging
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NoReturn

from iter_expand._commands import COMMANDS
from iter_expand._commands.wording import in_shell_terms
from iter_expand._core.errors import Error, SourceError
from iter_expand._core.output import LOGGER
from iter_expand._core.signals import unwinding_on_signals
from iter_expand._core.system import print_in_utf8
from iter_expand._core.version import __version__

__all__ = ["main", "parser"]

# The extra of this package that brings each optional module.
EXTRAS = {
    "pandas": "pandas",
    "pyarrow": "pandas",
    "numpy": "pandas",
    "matplotlib": "plots",
    "dask": "dask",
    "distributed": "dask",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"iter-expand: {message} (see `{self.prog} --help`)\n")


def parser() -> argparse.ArgumentParser:
    """The parser of all commands."""
    main = _Parser(prog="iter-expand", description="Check, store, query and draw the results of Proteo.")
    main.add_argument("--version", action="version", version=f"iter-expand {__version__}")
    commands = main.add_subparsers(required=True, metavar="COMMAND")
    for module in COMMANDS:
        command = commands.add_parser(
            module.__name__.rpartition(".")[2], help=module.__doc__, description=module.__doc__
        )
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    return main


def main(words: Sequence[str] | None = None) -> int:
    """Runs a command, and gives its exit status: 2 for a mistake of the user's, and 130 if it was interrupted."""
    print_in_utf8()
    words = list(sys.argv[1:] if words is None else words)
    for_duckdb = []
    if words[:1] == ["shell"] and "--" in words:
        for_duckdb = words[words.index("--") + 1 :]
        words = words[: words.index("--")]
    arguments = parser().parse_args(words, argparse.Namespace(rest=for_duckdb, originals={}))
    with _remarks_on_stderr(arguments.originals), unwinding_on_signals() as signalled:
        try:
            return int(arguments.run(arguments) or 0)
        except KeyboardInterrupt:
            return 130
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except Exception as error:
            # DuckDB turns the interrupt into an error of its own.
            if signalled.is_set():
                return 130
            message = _users_mistake(error)
            if message is None:
                raise
            LOGGER.error("%s", message)
            return 2


def _users_mistake(error: Exception) -> str | None:
    """What to tell the user, or None if the fault is ours."""
    if isinstance(error, ModuleNotFoundError):
        extra = EXTRAS.get(str(error.name).partition(".")[0])
        return extra and f"this needs {error.name}: pip install 'iter-expand[{extra}]'"
    if isinstance(error, SourceError):
        # DuckDB puts the kind of error first, as in "Binder Error: ".
        return str(error).partition(" Error: ")[2] or str(error)
    if isinstance(error, Error | OSError):
        return str(error)
    return None


class _InShellTerms(logging.Formatter):
    def __init__(self, originals: Mapping[str, str]) -> None:
        super().__init__()
        self.originals = originals

    def format(self, record: logging.LogRecord) -> str:
        return "iter-expand: " + in_shell_terms(" ".join(record.getMessage().split()), self.originals)


@contextmanager
def _remarks_on_stderr(originals: Mapping[str, str]) -> Iterator[None]:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_InShellTerms(originals))
    was_propagating = LOGGER.propagate
    LOGGER.propagate = False
    LOGGER.addHandler(handler)
    try:
        yield
    finally:
        LOGGER.removeHandler(handler)
        LOGGER.propagate = was_propagating
