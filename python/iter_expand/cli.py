"""The command `iter-expand`: its errors in one line, and its exit status."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from iter_expand._arguments import parser
from iter_expand._output import say

__all__ = ["main", "parser"]

EXTRAS = {
    "pandas": "pandas",
    "pyarrow": "pandas",
    "numpy": "pandas",
    "matplotlib": "plots",
    "dask": "dask",
    "distributed": "dask",
}


def main(words: Sequence[str] | None = None) -> int:
    words, rest = list(sys.argv[1:] if words is None else words), []
    if words[:1] == ["shell"] and "--" in words:
        words, rest = words[: words.index("--")], words[words.index("--") + 1 :]
    arguments = parser().parse_args(words, argparse.Namespace(rest=rest))
    signals = _unwind_on_signals()
    try:
        return int(arguments.run(arguments) or 0)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except ModuleNotFoundError as error:
        extra = EXTRAS.get(str(error.name).partition(".")[0], "all")
        message = f"this needs {error.name}: pip install 'iter-expand[{extra}]'"
    except Exception as error:
        # DuckDB turns the interrupt into an error of its own.
        if signals:
            return 130
        message = str(error) or type(error).__name__
    say(message)
    return 2


def _unwind_on_signals() -> list[int]:
    """A batch system ends a job with SIGTERM, and a closed terminal with SIGHUP. Unwinding removes partial files."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> NoReturn:
        received.append(number)
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup it stays ignored.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, interrupt)
    return received
